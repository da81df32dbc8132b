"""Loading, grading and validating tasks."""
