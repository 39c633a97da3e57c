"""The stages of `arena check`. They end at the first fault."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from arena.kit.examiner import Examiner, Faulted, Seat, WatchedClient, new_match
from arena.kit.near_misses import near_misses
from arena.kit.positions import Position, awkward_positions
from arena.limits import Limits, duration, size
from arena.manni.rules import HAND_SIZE, Rules
from arena.model.program import Program
from arena.referee.failure import BotFailure
from arena.sandbox.supervisor import supervise
from arena.text import counted

_STAGE_SECONDS = 6  # of CPU: a slow bot is asked less, so that no stage takes much longer
_BUSY = 4  # wall time counts only past this many times that, or a busy machine would thin out the check
_MOST_MATCHES = 6
_MOST_ROUNDS = 30
_CLOSE = 0.7  # of a limit

_DIFFERENT_ANSWERS = (
    "The same view got different answers in {differing} of {asked} positions, so its matches can't be "
    "reproduced. Draw random numbers only from view.rng or Decision.seed, and don't decide by the clock."
)
_DIFFERENT_MATCHES = (
    "Interleaved, {differing} of {asked} matches went differently from the same matches played alone. "
    "Unless it plays at random, the bot mixes up matches: keep a match's state on self, or under its "
    "match key, and not in global or class variables."
)
_NEEDS_HISTORY = (
    "The bot faults on a view unless it was asked for the match's earlier decisions too. A restart would "
    "cost it faults in every match that is open: let it rebuild its state from the view."
)
_BROKEN_BATCH = "{} in a batch, though it answered each of its decisions alone"
_MEND_BATCH = ". It must give one action for each decision, in order, or answer Hello with max_batch 1"
_SLOW_BATCH = (
    "A call with {count} decisions ran out of time. A league would restart the bot and ask singly, "
    "with no fault."
)
_CLOSE_TO_LIMIT = "The bot came close to limits.{limit}, and may pass it on another machine or another deal."


class Finding(NamedTuple):
    outcome: Literal["ok", "skipped", "warning"]
    text: str
    advice: str = ""
    """For a warning."""


class CheckFailed(Exception):
    def __init__(self, stage: str, cause: Faulted | BotFailure) -> None:
        super().__init__(stage)
        self.stage = stage
        self.cause = cause


def check(
    program: Program, rules: Rules, limits: Limits, tell: Callable[[str, Finding], None], *, sandboxed: bool
) -> None:
    """Tell each stage's name and finding as soon as it is made. Raises `CheckFailed`."""
    with (
        supervise(sandboxed=sandboxed) as supervisor,
        WatchedClient(supervisor, program, rules, limits) as client,
    ):
        stages = _Stages(client, rules, limits, near_misses(program.folder))
        for name, stage in stages.in_order().items():
            try:
                finding = stages.with_batches_judged(stage())
            except (Faulted, BotFailure) as cause:
                raise CheckFailed(name, cause) from None
            tell(name, finding)
        for name, finding in _measures(client, limits, sandboxed).items():
            tell(name, finding)


_NO_POSITIONS = Finding("skipped", "it can't take up a match in the middle")


class _Stages:
    def __init__(self, client: WatchedClient, rules: Rules, limits: Limits, misnamed: list[str]) -> None:
        self._misnamed = misnamed
        self._client = client
        self._examiner = Examiner(client, limits)
        self._rules = rules
        self._positions: list[Position] = []
        self._answered: list[Seat] = []
        self._played: list[Seat] = []

    def in_order(self) -> dict[str, Callable[[], Finding]]:
        return {
            "handshake": self._handshake,
            "positions": self._awkward_positions,
            "batch": self._batch,
            "matches": self._matches,
            "same views": self._same_views,
            "interleaved": self._interleaved,
        }

    def with_batches_judged(self, finding: Finding) -> Finding:
        """A league forgives a failed batch. But unless time ran out, the bot has a bug."""
        if self._client.failed_batch is None:
            return finding
        (count, failure), self._client.failed_batch = self._client.failed_batch, None
        if failure.kind != "timeout":
            mend = _MEND_BATCH if failure.kind == "protocol" else ""
            raise BotFailure(failure.kind, _BROKEN_BATCH.format(failure.detail) + mend, failure.output)
        advice = f"{finding.advice} {_SLOW_BATCH.format(count=count)}".lstrip()
        return finding._replace(outcome="warning", advice=advice)

    def _handshake(self) -> Finding:
        self._start_afresh()
        wishes = self._client.wishes.ListFields()
        caps = [f"{field.name} {value}" for field, value in wishes if field.name.startswith("max_")]
        text = "it answered Hello" + (f", with {' and '.join(caps)}" if caps else "")
        return Finding("warning" if self._misnamed else "ok", text, " ".join(self._misnamed[:3]))

    def _awkward_positions(self) -> Finding:
        for positions in awkward_positions(self._rules):
            if self._affordable() < len(self._positions) + len(positions) and self._positions:
                break
            tables = _tables(positions, first_copy=len(self._positions))
            try:
                self._examiner.ask_once(tables)
            except Faulted as faulted:
                if faulted.fault.kind in ("timeout", "memory") or not self._examiner.needs_history(
                    self._rules
                ):
                    raise
                self._positions.clear()
                self._start_afresh()
                return Finding("warning", _NO_POSITIONS.text, _NEEDS_HISTORY)
            self._positions += positions
            self._answered += tables
        return Finding("ok", counted(len(self._positions), "awkward position"))

    def _batch(self) -> Finding:
        wishes = self._client.wishes
        if 1 in (wishes.max_batch, wishes.max_open_matches):
            return Finding("skipped", "it asks for one decision at a time")
        if not self._positions:
            return _NO_POSITIONS
        if self._affordable() >= len(self._positions):
            self._examiner.ask_once(_tables(self._positions, len(self._positions)), batched=True)
        if self._client.largest_batch == 1:
            return Finding("skipped", "a league would ask a bot this slow for one decision at a time")
        return Finding("ok", f"up to {self._client.largest_batch} decisions in a call")

    def _matches(self) -> Finding:
        affordable = self._affordable() // HAND_SIZE
        count = max(2, min(affordable // 2, _MOST_MATCHES))
        rounds = max(1, min(affordable // count, _MOST_ROUNDS))
        self._played = [new_match(number, self._rules, rounds) for number in range(count)]
        self._examiner.play(self._played, at_once=1)
        in_all = counted(sum(len(table.match.finished) for table in self._played), "round")
        return Finding("ok", f"{count} against random play, {in_all} in all")

    def _same_views(self) -> Finding:
        self._start_afresh()  # a process that remembers nothing can be sent the very same match keys
        if not self._positions:
            return _NO_POSITIONS
        again = _tables(self._positions, first_copy=0)
        self._examiner.ask_once(again[::-1])
        return _compared(self._answered, again, "answers", "from a new process", _DIFFERENT_ANSWERS)

    def _interleaved(self) -> Finding:
        at_once = self._examiner.room(len(self._played))
        if at_once == 1:
            return Finding("skipped", "it asks for one match at a time")
        rounds = self._played[0].match.rules.max_rounds
        again = [new_match(number, self._rules, rounds) for number in range(len(self._played))]
        try:
            self._examiner.play(again, at_once)
        except Faulted as faulted:
            faulted.label += ", which had no fault when played alone"
            raise
        return _compared(self._played, again, "play", "with several matches open", _DIFFERENT_MATCHES)

    def _start_afresh(self) -> None:
        self._client.stop()
        if failure := self._examiner.player.prepare():
            raise failure

    def _affordable(self) -> int:
        """How many decisions the bot makes in the time for a stage."""
        usage = self._client.usage
        seconds = max(usage.cpu_seconds, usage.wall_seconds / _BUSY)
        return int(_STAGE_SECONDS * usage.decisions / seconds) if seconds else 0


def _tables(positions: list[Position], first_copy: int) -> list[Seat]:
    numbered = enumerate(positions, first_copy)
    return [Seat(name, match, match.round.turn, copy) for copy, (name, match) in numbered]


def _compared(first: list[Seat], again: list[Seat], what: str, how: str, advice: str) -> Finding:
    differing = sum(one.progress() != other.progress() for one, other in zip(first, again, strict=True))
    if differing:
        return Finding(
            "warning", f"different {what} {how}", advice.format(differing=differing, asked=len(first))
        )
    return Finding("ok", f"the same {what} {how}")


def _measures(client: WatchedClient, limits: Limits, sandboxed: bool) -> dict[str, Finding]:
    def against(limit: str, used: float, text: str) -> Finding:
        text = f"{text} (limit {limits.written()[limit]})"
        if used > _CLOSE * getattr(limits, limit):
            return Finding("warning", text, _CLOSE_TO_LIMIT.format(limit=limit))
        return Finding("ok", text)

    usage, moves = client.usage, client.move_seconds
    start, mean, slowest = usage.start_seconds / usage.starts, sum(moves) / len(moves), max(moves)
    move_time = f"{duration(mean)} on average, {duration(slowest)} at most"
    memory = against("memory", usage.peak_memory, f"{size(usage.peak_memory)} at most")
    return {
        "start-up": against("start_time", start, duration(start)),
        "time a move": against("move_time", slowest, move_time),
        "memory": memory if sandboxed else Finding("skipped", "only the sandbox measures and limits it"),
    }
