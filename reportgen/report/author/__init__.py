"""The author's own words: Markdown with live numbers and exhibits. It is read as data and never run."""
