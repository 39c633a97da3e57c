"""Confines and meters processes, and knows nothing of cards. `Supervisor` starts them."""
