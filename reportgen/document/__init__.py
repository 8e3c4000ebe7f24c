"""A report described apart from any file format."""
