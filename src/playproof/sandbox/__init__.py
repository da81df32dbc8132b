"""Confines a model's commands and programs with bubblewrap."""
