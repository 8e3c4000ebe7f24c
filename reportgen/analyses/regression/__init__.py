"""Models of a response: fitted, compared on held-out rows, checked and interpreted."""
