"""Tasks whose work is a terminal program, graded by its output."""
