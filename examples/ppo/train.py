"""Trains a policy with sb3-contrib's MaskablePPO, and writes its weights for bot.py. See README.md."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from arena.env import SeatEnv
from arena.sdk import Rules

TABLES = 64
# An episode of one round: later deals would only add noise to what a card earned.
ONE_ROUND = Rules(max_rounds=1)
OPPONENTS = [("greedy", "greedy"), ("greedy", "counter"), ("counter", "greedy"), ("counter", "counter")]


def train(steps: int, seed: int) -> MaskablePPO:
    torch.set_num_threads(1)  # more only get in each other's way on so small a network
    makers = [partial(SeatEnv, OPPONENTS[n % 4], rules=ONE_ROUND, reward="tricks") for n in range(TABLES)]
    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv(makers),
        policy_kwargs={"net_arch": [128, 64], "activation_fn": torch.nn.ReLU},
        learning_rate=lambda left: 1.5e-3 * left,
        n_steps=48,
        batch_size=512,
        n_epochs=3,
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )
    return model.learn(steps)


def export(model: MaskablePPO, path: Path) -> None:
    """Each layer's weights and then its biases, so that the bot needs only NumPy."""
    policy = model.policy
    tensors = [*policy.mlp_extractor.policy_net.parameters(), *policy.action_net.parameters()]
    arrays = [tensor.detach().numpy().astype(np.float16) for tensor in tensors]
    arrays[0][:, -3:] = 0  # the scores, which are always 0 in a first round, so these weights learnt nothing
    np.savez_compressed(path, *arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_500_000, help="decisions to learn from")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("weights.npz"))
    options = parser.parse_args()
    export(train(options.steps, options.seed), options.out)
    print(f"Wrote {options.out} after {time.process_time():.0f} s of CPU time.")
