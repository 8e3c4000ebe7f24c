"""The built-in sections. A section's `build` gives its items, without its heading."""
