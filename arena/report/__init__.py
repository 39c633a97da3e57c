"""The static site and its replay viewer."""
