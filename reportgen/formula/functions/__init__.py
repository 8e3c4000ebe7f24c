"""The functions of the language that give one column."""
