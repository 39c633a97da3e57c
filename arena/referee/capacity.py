"""How many matches one bot may have open: it may keep state for each, and their number is not its fault."""

from arena.referee.client import BotClient

_SHARE_OF_MEMORY = 0.4  # the rest is for state that grows as a match goes on


class Capacity:
    def __init__(self, client: BotClient) -> None:
        self.open: dict[int, None] = {}
        """The serial numbers of its open matches, oldest first."""
        self.most = 1
        self._client = client
        self._proved = 0
        self._has_run_out = False

    def is_full(self) -> bool:
        return len(self.open) >= min(self.most, self._client.wishes.max_open_matches or self.most)

    def newest_to_ask(self) -> float:
        """The serial number after which matches must wait until older ones have ended."""
        return list(self.open)[self.most - 1] if len(self.open) > self.most else float("inf")

    def learn(self) -> None:
        """After a call: allow up to twice the matches, if memory would hold them."""
        if len(self.open) > self._proved and not self._has_run_out:
            self._proved = len(self.open)
            growth = min(2, _SHARE_OF_MEMORY / max(self._client.memory_used_up(), 1e-9))
            self.most = max(self._proved, int(self._proved * growth))

    def shrink(self) -> bool:
        """After it ran out of memory. False if it had only one match, and so is to blame."""
        had = min(self.most, len(self.open))
        if had > 1:
            self.most, self._has_run_out = max(1, had // 4), True
        return had > 1
