"""Runs compiled SC# in wasmtime: console programs, tests, screenshots and the exported page."""
