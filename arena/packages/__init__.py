"""A bot's own Python packages: reading its requirements.txt, resolving it, and installing wheels with uv."""
