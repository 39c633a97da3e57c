"""Confines and meters one process. It knows nothing of cards."""
