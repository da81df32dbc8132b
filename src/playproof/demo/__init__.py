"""The whole pipeline with scripted players and a recording in place of a model."""
