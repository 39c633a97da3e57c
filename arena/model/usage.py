"""What a bot has used."""

from dataclasses import dataclass


@dataclass
class Usage:
    """Measurements of one bot. They differ from run to run, so no match record holds them."""

    decisions: int = 0
    calls: int = 0
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    slowest_call: float = 0.0
    """In CPU seconds."""
    starts: int = 0
    restarts: int = 0
    """The starts that followed a failure."""
    start_seconds: float = 0.0
    peak_memory: int = 0
    """In bytes; 0 without the sandbox."""

    def add(self, other: "Usage") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            setattr(self, name, max(own, value) if name in ("slowest_call", "peak_memory") else own + value)
