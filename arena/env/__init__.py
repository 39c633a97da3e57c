"""Manni for reinforcement learning: a PettingZoo environment, and one seat of it for Gymnasium."""

try:
    from arena.env.aec import ManniEnv, env
    from arena.env.one_seat import SeatEnv
except ModuleNotFoundError as missing:
    if missing.name not in ("gymnasium", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        f"arena.env needs {missing.name}. In Arena's folder, run: pip install '.[train]'", name=missing.name
    ) from None

__all__ = ["ManniEnv", "SeatEnv", "env"]
