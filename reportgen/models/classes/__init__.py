"""Models of a response with several classes: ordinal, as R's `polr`, and multinomial, as `multinom`."""
