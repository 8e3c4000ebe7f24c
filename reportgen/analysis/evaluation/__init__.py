"""Splits the rows, scores the candidates, picks one and measures how well it predicts."""
