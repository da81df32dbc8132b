"""The SC# compiler: source text to WebAssembly."""
