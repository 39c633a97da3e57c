"""A gRPC connection to a bot that nobody trusts. Messages pass through it as bytes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# gRPC reads these as it loads. A bot must not be able to make it write to the user's terminal.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
# The calling thread reads its own reply, a sixth faster. A release without this switch ignores it.
os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")

import grpc

from arena.protocol import MAX_REPLY_BYTES, SERVICE
from arena.protocol.frames import SDK_MARK
from arena.referee.direct_line import DirectLine

_NO_METHOD = "AreYouThere"
_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.compression_enabled_algorithms_bitset", 1),  # none: a small reply can't unpack to a large one
    ("grpc.default_authority", "localhost"),
    ("grpc.use_local_subchannel_pool", 1),  # the same path may lead to another bot later
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.http2.bdp_probe", 0),  # a frozen bot answers no ping
    ("grpc.min_reconnect_backoff_ms", 1 << 30),  # also the time to connect, which is `start_time`'s to limit
    # Between these two, gRPC would refuse a long error message at random.
    ("grpc.max_metadata_size", MAX_REPLY_BYTES),
    ("grpc.absolute_max_metadata_size", MAX_REPLY_BYTES),
)


class CallFailed(Exception):
    def __init__(self, method: str, status: str, message: str) -> None:
        super().__init__(method, status, message)
        self.method = method
        self.status = status
        self.message = message

    @property
    def lost_connection(self) -> bool:
        """Or the bot chose such a status itself."""
        return self.status in ("UNAVAILABLE", "CANCELLED")


class Channel:
    """Calls have no deadline, which a suspended referee would miss. `interrupt` ends one."""

    def __init__(self, socket_path: str) -> None:
        self._path = socket_path
        self._line: DirectLine | None = None
        self._channel = grpc.insecure_channel(f"unix:{socket_path}", _OPTIONS)
        self._methods: dict[str, grpc.UnaryUnaryMultiCallable[bytes, bytes]] = {
            name: self._channel.unary_unary(f"/{SERVICE}/{name}") for name in ("Hello", "Decide", _NO_METHOD)
        }

    def hello(self, request: bytes) -> bytes:
        with _failing("Hello"):
            reply, call = self._methods["Hello"].with_call(request)
        if SDK_MARK in map(tuple, call.initial_metadata()):
            self._line = DirectLine(self._path)
        return reply or b""

    def decide(self, request: bytes) -> bytes:
        if not self._line:
            return self._call("Decide", request)
        try:
            return self._line.decide(request)
        except OSError:
            self._drop_line()
            raise CallFailed("Decide", "UNAVAILABLE", "") from None

    def is_answering(self) -> bool:
        """A server that is there says that it has no such method."""
        try:
            self._call(_NO_METHOD, b"")
        except CallFailed as failed:
            return not failed.lost_connection
        return True

    def interrupt(self) -> None:
        """From any thread. No later call succeeds."""
        self._channel.close()
        if line := self._line:
            line.interrupt()

    def close(self) -> None:
        self._channel.close()
        self._drop_line()

    def _drop_line(self) -> None:
        if self._line:
            self._line.close()
            self._line = None

    def _call(self, method: str, request: bytes) -> bytes:
        with _failing(method):
            return self._methods[method](request) or b""


@contextmanager
def _failing(method: str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise CallFailed(method, error.code().name, error.details() or "") from None
    except ValueError:  # the watchdog closed the channel just before the call
        raise CallFailed(method, "CANCELLED", "") from None
