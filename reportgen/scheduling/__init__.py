"""Runs that repeat: expectations, history, batches and verification."""
