"""Find out which local model, mode and quantisation can really work as a coding agent."""
