"""Scores of predictions against what happened."""
