"""A search among a GLM's terms by AIC. `kind` is the way in."""
