"""Kept until its last importers have moved."""

from playproof.text import printable as printable
