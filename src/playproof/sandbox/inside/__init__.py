"""The code of process 1 of a sandbox.

The sandbox can't see Playproof, so `layout.py` hands these modules to its Python. They import only the standard library
and names from each other.
"""
