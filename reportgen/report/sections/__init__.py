"""The built-in sections. Each module has a `build(context)` that returns its items, without its heading."""
