"""Turns plots into images. Importing this package does not import matplotlib; `drawing.figure` does."""
