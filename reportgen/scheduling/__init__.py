"""Runs that repeat: history, batches, `diff` and `verify`."""
