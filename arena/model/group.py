"""Who plays a group."""

Trio = tuple[str, str, str]
"""Three names in order."""
