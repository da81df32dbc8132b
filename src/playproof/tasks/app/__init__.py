"""Tasks whose work is one SC# app."""
