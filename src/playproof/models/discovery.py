"""Asking a server what it is."""

SCRIPT_OWNERS = {"playproof-scripted": "scripted", "playproof-recording": "recording"}
