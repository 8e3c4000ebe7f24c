"""`reportgen watch`: the report in a browser, rebuilt on every save."""
