"""The ways in which a bot fails, in the referee's words."""

import re
import signal

from arena.limits import Limits, duration, size
from arena.manni.record import FaultKind
from arena.protocol import ADDRESS_VARIABLE, MAX_REPLY_BYTES, SERVICE
from arena.protocol import bot_pb2 as pb
from arena.protocol.tags import untagged
from arena.referee.channel import CallFailed
from arena.sandbox.process import Breach

_OUTPUT_CHARACTERS = 4200
_NO_MEMORY = "ran out of memory (limits.memory)"
_NOISE = re.compile(r"^(Picked up JAVA_TOOL_OPTIONS|Extension modules): .*\n", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"MemoryError|std::bad_alloc|out of memory|OutOfMemoryError")


class BotFailure(Exception):
    """`detail` completes "The bot ...", and is the same on every run. `output` is what the bot wrote."""

    def __init__(self, kind: FaultKind, detail: str, output: str = "") -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.output = output[-_OUTPUT_CHARACTERS:]

    def with_advice(self, advice: str) -> "BotFailure":
        """It names the bot's files, so it goes with the output, which is never published."""
        if advice:
            return BotFailure(self.kind, self.detail, f"{self.output.rstrip()}\n\n[Arena] {advice}")
        return self

    def with_last_words(self, words: str) -> "BotFailure":
        """Add what its process printed last. A runtime that can't allocate says so there, and aborts."""
        output = "\n".join(filter(None, (without_noise(untagged(words)).rstrip(), self.output)))
        if self.kind == "crash" and _OUT_OF_MEMORY.search(words[-_OUTPUT_CHARACTERS:]):
            return BotFailure("memory", _NO_MEMORY, output)
        return BotFailure(self.kind, self.detail, output)


def backstop(limits: Limits) -> float:
    """The seconds that a call may take, counting all that the bot spends asleep or blocked."""
    return 2 + 3 * limits.move_time


def describe_breach(breach: Breach, limits: Limits, *, starting: bool, listening: bool) -> BotFailure:
    if breach.limit == "resources":
        return BotFailure("memory", breach.words)
    move_time = duration(limits.move_time)
    if starting:
        what = "answer Hello" if listening else f"listen at {ADDRESS_VARIABLE}"
        words = f"did not {what} within {duration(limits.start_time)} (limits.start_time)"
    elif breach.limit == "cpu":
        words = f"used more than {move_time} of CPU time (limits.move_time)"
    elif breach.limit == "sleep":
        words = (
            f"took more than {move_time}, counting the time that it was asleep or blocked (limits.move_time)"
        )
    else:
        words = f"gave no answer in {duration(backstop(limits))}: it was asleep or blocked"
    return BotFailure("timeout", words)


def describe_reported(reported: pb.Failure) -> BotFailure:
    if reported.out_of_memory:
        return BotFailure("memory", _NO_MEMORY, reported.message)
    return BotFailure("error", "raised an exception", reported.message)


def describe_status(failed: CallFailed) -> BotFailure:
    if failed.status == "RESOURCE_EXHAUSTED" and "metadata size" in failed.message:
        return BotFailure("error", f"failed {failed.method} with an error too long to read", failed.message)
    if failed.status == "RESOURCE_EXHAUSTED" and "larger than max" in failed.message:
        return BotFailure("protocol", f"sent a reply larger than {size(MAX_REPLY_BYTES)}", failed.message)
    if failed.status == "UNIMPLEMENTED":
        return BotFailure("protocol", f"does not serve {SERVICE}/{failed.method}", failed.message)
    return BotFailure("error", f"failed {failed.method} with gRPC status {failed.status}", failed.message)


def without_noise(output: str) -> str:
    """Less the lines that runtimes print because of the sandbox's settings."""
    return _NOISE.sub("", output)


def how_it_ended(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    if -status in tuple(signal.Signals):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"


def describe_ending(status: int | None, *, listening: bool) -> BotFailure:
    if status is None:
        return BotFailure("protocol", "broke off the connection, or does not speak gRPC")
    how = how_it_ended(status)
    if listening:
        return BotFailure("crash", how)
    hint = " (a Python bot must call serve)" if status == 0 else ""
    return BotFailure("crash", f"{how} before it listened{hint}")
