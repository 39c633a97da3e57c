"""Plays the policy that train.py learnt, with one forward pass for all the decisions of a call."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arena.sdk import BatchBot, Card, View, action_mask, decode_action, encode, serve

with np.load(Path(__file__).with_name("weights.npz")) as saved:
    # In 64 bits, so that rounding, which differs with the size of a batch, doesn't tip a close call.
    W1, B1, W2, B2, W3, B3 = (array.astype(np.float64).T for array in saved.values())


class Network(BatchBot):
    def decide(self, views: Sequence[View]) -> list[Card | bool]:
        hidden = np.maximum(0, np.array([encode(view) for view in views]) @ W1 + B1)
        scores = np.maximum(0, hidden @ W2 + B2) @ W3 + B3
        allowed = np.array([action_mask(view) for view in views])
        best = np.where(allowed, scores, -np.inf).argmax(axis=1)
        return [decode_action(view, action) for view, action in zip(views, best, strict=True)]


if __name__ == "__main__":
    serve(Network)
