"""Plays one shift of matches: batching, the clock and faults."""
