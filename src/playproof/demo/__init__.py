"""Scripted players and the server that they answer through: the whole pipeline with no model."""
