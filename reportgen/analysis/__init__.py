"""Computes and decides. It returns frozen results and findings, with no wording."""
