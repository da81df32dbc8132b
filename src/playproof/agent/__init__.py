"""The agent loop, its protocols and its tools."""
