"""The author's tools: `python -m benchmarks.author [compare] [tune] [idle] [level] [trained]`."""

import json
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.sdk import Bot, Card, Rules, View
from arena.shipped import PACKAGE, SAMPLE_BOTS
from arena.testing import compare, with_params

_CONSTANTS = {
    "rank, SMALL_TRUMP_WORTH)": 'rank, view.params.get("small_trump", 0.3))',
    "SIDE_WORTH.get(card.rank, 0.0)": 'SIDE_WORTH.get(card.rank, 0.0) * view.params.get("side", 1.5)',
    "< WORTH_KEEPING": '< view.params.get("keep", 2.5)',
}
_IDLE = """
from random import Random
from arena.sdk import Bot, serve

class Dice(Bot):
    def play(self, view):
        return Random(f"{view.seed} {view.params.get('salt')}").choice(view.legal)

serve(Dice)
"""
_IDLE_RUNS = 160


def tuned(source: str, *options: str) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(source)
        command = [sys.executable, "-m", "arena", "tune", folder, "--format", "json", *options]
        answer: dict[str, Any] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return answer


def in_process() -> None:
    compare("greedy", "lowest", rounds=1)  # for the imports
    began = time.process_time()
    result = compare("greedy", "counter")
    print(f"compare: {result.rounds:,} rounds in {time.process_time() - began:.2f} s of CPU time")


def three_constants() -> None:
    """`sample:counter`, with three of its constants made params and given poor defaults."""
    source = (SAMPLE_BOTS / "counter.py").read_text()
    for old, new in _CONSTANTS.items():
        assert old in source
        source = source.replace(old, new)
    began = time.monotonic()
    answer = tuned(
        source,
        "--workers=2",
        "--param=small_trump=0.0..1.0",
        "--param=side=0.0..2.0",
        "--param=keep=1.0..6.0",
    )
    seconds = time.monotonic() - began
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"tune: {seconds:.0f} s, and {used.ru_utime + used.ru_stime:.0f} s of CPU time: {answer}")


def idle_param() -> None:
    """The param changes every card and nothing about strength, so the search has only luck to choose by."""
    options = "--param=salt=1,2,3,4", "--max-matches=240", "--field=sample:lowest"
    gains = sum(tuned(_IDLE, *options, f"--seed={seed}")["gain"] for seed in range(_IDLE_RUNS))
    print(f"idle: a gain in {gains} of {_IDLE_RUNS} runs")


class _Dice(Bot):
    def play(self, view: View) -> Card:
        return view.legal[view.seed // int(view.params.get("divisor", 1)) % len(view.legal)]


def level() -> None:
    """The interval that `tune` reports, between equals and on far more seeds than whole runs can afford."""
    other, rules = with_params(_Dice, divisor=1009), Rules(max_rounds=2)
    results = (
        compare(other, _Dice, field="lowest", rounds=120, seed=seed, rules=rules) for seed in range(1000)
    )
    print(f"level: a gain in {sum(each.verdict == 'better' for each in results)} of 1,000 comparisons")


def trained() -> None:
    network = runpy.run_path(str(PACKAGE.parent / "examples" / "ppo" / "bot.py"))["Network"]
    for rival in "random", "greedy", "counter":
        difference, (low, high) = compare(network, rival, rounds=10_000)
        print(f"trained less {rival}: {difference:+.2f} points a round ({low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    parts = {
        "compare": in_process,
        "tune": three_constants,
        "idle": idle_param,
        "level": level,
        "trained": trained,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
