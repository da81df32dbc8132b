"""HTML, Markdown and exports."""
