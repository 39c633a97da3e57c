"""What the bots printed in one match. It is for the host's terminal, and never for a public page."""

from collections import defaultdict

from arena.manni.record import MatchRecord
from arena.protocol.tags import printed_in
from arena.store.folder import has_gaps, log_path
from arena.store.run import Run
from arena.text import printable

_EXCHANGE = -1


class Printout:
    def __init__(self, run: Run, record: MatchRecord) -> None:
        self._lines: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
        self.notes: list[str] = []
        for _, trio in run.select("m.id = :id", id=record.id):
            for name, version in trio:
                if (path := log_path(run.folder, name, version)).is_file():
                    self._read(name, path.read_text(encoding="utf-8", errors="replace"), record.id)

    def round(self, number: int) -> str:
        """Each line is set off, so that none can pass for arena's own."""
        lines = [
            printable(f"{'exchange' if trick == _EXCHANGE else f'trick {trick + 1}':>10}  {name} | {text}")
            for trick, name, text in sorted(self._lines[number], key=lambda line: line[0])
        ]
        return "\n".join(["What the bots printed:", *lines]) if lines else ""

    def _read(self, name: str, log: str, match: str) -> None:
        for number, trick, text in printed_in(log, match):
            self._lines[number].append((_EXCHANGE if trick is None else trick, name, text))
        if has_gaps(log):
            self.notes.append(f"{printable(name)} printed more than its log keeps, so lines may be missing.")
