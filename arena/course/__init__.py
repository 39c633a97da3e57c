"""A class: its course site's downloads, its aliases, its grades and its feedback."""
