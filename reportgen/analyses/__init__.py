"""The kinds of analysis that a report can hold."""
