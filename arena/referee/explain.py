"""A fault and its position, in words for the bot's author."""

from arena.manni.cards import CARDS, spelt
from arena.manni.match import Match
from arena.manni.record import Fault
from arena.text import printable, quoted


def explain_fault(name: str, fault: Fault, match: Match) -> str:
    """`match` stands at the decision. Rounds and tricks count from 1 here, as people count."""
    now = match.round
    when = "the exchange" if now.asking else f"trick {len(now.plays) // 3 + 1}"
    lines = [f"{printable(name)} {printable(fault.detail)}. [{fault.kind}]"]
    lines.append(f"  where:   round {now.number + 1}, {when}, seat {now.turn}")
    lines += (f"  {label + ':':<8} {text}" for label, text in _position(match))
    if fault.output.strip():
        lines += ["  it wrote:", quoted(fault.output, "    ")]
    return "\n".join(lines)


def _position(match: Match) -> list[tuple[str, str]]:
    now = match.round
    facts = [("trump", now.trump.name.lower()), ("hand", spelt(now.hands[now.turn]))]
    if now.asking:
        return [*facts, ("legal", "keep the hand, or swap it")]
    trick = now.plays[len(now.plays) // 3 * 3 :]
    on_table = " ".join(str(CARDS[card]) for card in trick) or "nothing yet: it was to lead"
    return [*facts, ("trick", on_table), ("legal", spelt(now.legal))]
