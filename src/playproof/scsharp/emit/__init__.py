"""Typed tree to WebAssembly text.

Every function takes one more parameter, `$depth`: the address of its entry in a call stack in linear memory. A user's
function stores there where it is, before anything that may fail, so a host can name the lines of any failure.

Compiling the result takes longer than emitting it, and most of that goes on the reference counting around each load and
store. So only hot code (loops, and what they call) has these inline; the rest calls one small helper for each.
"""
