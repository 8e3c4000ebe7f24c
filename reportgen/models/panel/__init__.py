"""Least squares with absorbed factors, with instruments, or with both."""
