"""A sandboxed folder to work in, with the tools read, write, edit and bash."""
