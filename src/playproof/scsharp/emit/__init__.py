"""Typed tree to WebAssembly text.

Every function takes one more parameter, `$depth`: the address of its entry in a call stack in linear memory. A user's
function stores there where it is, before anything that may fail, so a host can name the lines of any failure.

Compiling the result takes longer than emitting it. So only hot code (loops, and what they call) has its checks for
null and for an index inline; the rest calls one small helper for each.
"""
