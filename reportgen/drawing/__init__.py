"""Turns plots into images."""
