"""Regression reports from a short YAML spec."""
