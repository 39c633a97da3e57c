"""Searching a bot's params, and measuring the best that was found on fresh deals."""
