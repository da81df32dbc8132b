"""The plan, scheduling, resuming and the life of model servers."""
