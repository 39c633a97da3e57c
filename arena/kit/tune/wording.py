"""What `arena tune` says."""

from collections.abc import Iterator
from typing import Any

from arena.kit.compare import NEW, OLD
from arena.kit.tune.candidates import written
from arena.kit.tune.space import Space
from arena.kit.tune.stages import Tuned
from arena.text import counted, printable


def space_lines(space: Space) -> Iterator[str]:
    """How each `--param` was understood."""
    for name, values in space.items():
        if isinstance(values, tuple):
            words = " or ".join(map(repr, values))
        elif values.is_whole:
            low, high = values.low, values.high
            words = f"whole numbers from {low} to {high} (for fractions, write {low}.0..{high}.0)"
        else:
            words = f"any number from {values.low} to {values.high}"
        yield printable(f"{name}: {words}")


def warnings(tuned: Tuned) -> Iterator[str]:
    if not tuned.any_differed:
        yield "Every candidate played just as the defaults do. Does the bot read params of these names?"
    for role, who in ((NEW, "The best candidate"), (OLD, "With its defaults, the bot")):
        if count := tuned.comparison.faults[role]:
            yield f"{who} made {counted(count, 'fault')} on the fresh deals, and the referee's moves count."


def as_text(tuned: Tuned) -> str:
    lead, (low, high) = tuned.comparison.duel.points, tuned.interval
    verdicts = {
        "better": "These params are better than the bot's defaults.",
        "worse": "No gain: the best that was found is worse than the defaults. Keep them.",
        "equal": "No gain: the best that was found is as good as the defaults. Keep them.",
        "undecided": "No gain could be shown. Keep the defaults, or raise --max-matches to look closer.",
    }
    return (
        f"Best of {counted(tuned.candidates, 'candidate')}:\n\n"
        f"    params: {printable(written(tuned.params))}\n\n"
        f"Lead over the defaults: {lead.difference:+z.3f} points a round (95%: {low:+z.3f} to {high:+z.3f})\n"
        f"Played: {tuned.matches:,} matches, of which {lead.matches:,} on fresh deals give the lead\n"
        f"{verdicts[tuned.verdict]}"
    )


def as_json(tuned: Tuned) -> dict[str, Any]:
    lead = tuned.comparison.duel.points
    return {
        "params": dict(tuned.params),
        "difference": lead.difference,
        "ci": tuned.interval,
        "gain": tuned.verdict == "better",
        "verdict": tuned.verdict,
        "candidates": tuned.candidates,
        "matches": tuned.matches,
        "fresh_matches": lead.matches,
    }
