"""Typed events and the run folder."""
