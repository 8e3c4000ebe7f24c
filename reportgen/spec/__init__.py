"""The YAML spec: its keys, and the loader that checks them."""
