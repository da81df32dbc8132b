"""Counts, diagnosis and statistics: pure functions of the records."""
