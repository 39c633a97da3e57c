"""The server's side of unary gRPC over HTTP/2 (RFC 9113), on one thread.

grpcio's server hands each call between threads, all of which must be stopped and woken with the bot,
and that about doubles the cost of a call. The only peer is the referee, which is trusted and uses grpcio.
"""

import selectors
import socket
import struct
from collections.abc import Callable, Mapping
from typing import NoReturn, TypeAlias

from hpack import Decoder, Encoder, NeverIndexedHeaderTuple

Methods: TypeAlias = Mapping[str, Callable[[bytes], bytes]]
"""By path, such as `/package.Service/Method`: from the request's bytes to the reply's."""

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_HEAD = struct.Struct(">IBI")  # a frame's length and type, its flags, and its stream
_SETTING = struct.Struct(">HI")
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 8, 9
_END_STREAM = _ACK = 1
_END_HEADERS, _PADDED, _PRIORITY = 4, 8, 32
_INITIAL_WINDOW_SIZE, _MAX_FRAME_SIZE = 4, 5
_FIRST_WINDOW, _LARGEST_FRAME = 65535, 16384  # what every peer accepts
_OUR_WINDOW, _OUR_FRAME = 1 << 24, 1 << 20  # the window is also the largest request; a full batch is 400 KB
_MESSAGE_HEAD = 5  # gRPC's: whether it is compressed, and its length


def _frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return _HEAD.pack(len(payload) << 8 | kind, flags, stream) + payload


def _headers(*pairs: tuple[str, str]) -> bytes:
    """A block that needs no shared table, so that it can be sent any number of times."""
    return Encoder().encode([NeverIndexedHeaderTuple(*pair) for pair in pairs], huffman=False)


_RESPONSE = _headers((":status", "200"), ("content-type", "application/grpc"))
_OK, _UNIMPLEMENTED = (_headers(("grpc-status", code)) for code in ("0", "12"))


class _Call:  # not a dataclass, whose module would add a tenth to every bot's start
    __slots__ = ("is_asked", "path", "request", "unsent", "window")

    def __init__(self, window: int) -> None:
        self.window = window
        self.path = ""
        self.request = bytearray()
        self.is_asked = False
        self.unsent = b""


class _Connection:
    """Bytes in, bytes out."""

    def __init__(self, methods: Methods) -> None:
        self._methods = methods
        self._unread = b""
        self._is_greeted = False
        self._calls: dict[int, _Call] = {}
        self._window = self._call_window = _FIRST_WINDOW
        self._received = 0
        self._decoder = Decoder()
        self._block = b""
        self._repeated = (b"", "")
        self._out: list[bytes] = []

    def receive(self, data: bytes) -> bytes:
        data, at = self._unread + data, 0
        if not self._is_greeted and len(data) >= len(_PREFACE):
            if not data.startswith(_PREFACE):
                raise ConnectionError("the peer does not speak HTTP/2")
            self._greet()
            at = len(_PREFACE)
        while self._is_greeted and len(data) - at >= _HEAD.size:
            head, flags, stream = _HEAD.unpack_from(data, at)
            end = at + _HEAD.size + (head >> 8)
            if end > len(data):
                break
            self._take(head & 255, flags, stream, data[at + _HEAD.size : end])
            at = end
        self._unread = data[at:]
        for stream, call in list(self._calls.items()):
            if call.unsent:
                self._send(stream, call)
        out, self._out = b"".join(self._out), []
        return out

    def _greet(self) -> None:
        self._is_greeted = True
        ours = _SETTING.pack(_INITIAL_WINDOW_SIZE, _OUR_WINDOW) + _SETTING.pack(_MAX_FRAME_SIZE, _OUR_FRAME)
        self._out += _frame(_SETTINGS, 0, 0, ours), _frame(_WINDOW_UPDATE, 0, 0, _OUR_WINDOW.to_bytes(4))

    def _take(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if kind in (_DATA, _HEADERS, _CONTINUATION):
            self._take_part_of_call(kind, flags, stream, payload)
        elif kind == _WINDOW_UPDATE:
            if not stream:
                self._window += int.from_bytes(payload)
            elif call := self._calls.get(stream):
                call.window += int.from_bytes(payload)
        elif kind == _SETTINGS and not flags & _ACK:
            window = dict(_SETTING.iter_unpack(payload)).get(_INITIAL_WINDOW_SIZE, self._call_window)
            for call in self._calls.values():
                call.window += window - self._call_window
            self._call_window = window
            self._out.append(_frame(_SETTINGS, _ACK, 0))
        elif kind == _PING and not flags & _ACK:
            self._out.append(_frame(_PING, _ACK, 0, payload))
        elif kind == _RESET:
            self._calls.pop(stream, None)

    def _take_part_of_call(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if kind == _DATA:
            self._received += len(payload)
            if self._received > _OUR_WINDOW // 2:
                self._out.append(_frame(_WINDOW_UPDATE, 0, 0, self._received.to_bytes(4)))
                self._received = 0
        if flags & _PADDED:
            payload = payload[1 : len(payload) - payload[0]]
        if kind == _HEADERS:
            self._calls[stream] = _Call(self._call_window)
            payload = payload[5:] if flags & _PRIORITY else payload
        if not (call := self._calls.get(stream)):
            return
        if kind == _DATA:
            call.request += payload
        else:
            self._block += payload
            if flags & _END_HEADERS:
                call.path, self._block = self._path_in(self._block), b""
        call.is_asked |= bool(flags & _END_STREAM)
        if call.is_asked and not self._block:
            self._answer(stream, call)

    def _path_in(self, block: bytes) -> str:
        if block == self._repeated[0]:
            return self._repeated[1]
        path = dict(self._decoder.decode(block, raw=True)).get(b":path", b"").decode()
        # A block that only refers to the table leaves it unchanged, and so means the same next time.
        self._repeated = (block, path) if min(block, default=0) >= 128 else (b"", "")
        return path

    def _answer(self, stream: int, call: _Call) -> None:
        method = self._methods.get(call.path)
        if method is None or call.request[:1] != b"\0":
            self._out.append(_frame(_HEADERS, _END_HEADERS | _END_STREAM, stream, _RESPONSE + _UNIMPLEMENTED))
            del self._calls[stream]
        else:
            reply = method(bytes(call.request[_MESSAGE_HEAD:]))
            self._out.append(_frame(_HEADERS, _END_HEADERS, stream, _RESPONSE))
            call.unsent = len(reply).to_bytes(_MESSAGE_HEAD) + reply

    def _send(self, stream: int, call: _Call) -> None:
        """As much of the reply as the peer has room for."""
        while (size := min(len(call.unsent), call.window, self._window, _LARGEST_FRAME)) > 0:
            self._out.append(_frame(_DATA, 0, stream, call.unsent[:size]))
            call.unsent = call.unsent[size:]
            call.window -= size
            self._window -= size
        if not call.unsent:
            self._out.append(_frame(_HEADERS, _END_HEADERS | _END_STREAM, stream, _OK))
            del self._calls[stream]


def serve_grpc(path: str, methods: Methods) -> NoReturn:
    """Answer calls at a Unix socket, one at a time, for ever."""
    listener = socket.create_server(path, family=socket.AF_UNIX)
    selector = selectors.DefaultSelector()
    selector.register(listener, selectors.EVENT_READ)
    while True:
        for ready, _ in selector.select():
            if ready.data is None:
                peer = listener.accept()[0]
                selector.register(peer, selectors.EVENT_READ, (peer, _Connection(methods)))
            elif not _exchange(*ready.data):
                selector.unregister(ready.fileobj)
                ready.data[0].close()


def _exchange(peer: socket.socket, connection: _Connection) -> bool:
    """False once the connection is over."""
    try:
        data = peer.recv(1 << 16)
        if out := connection.receive(data):
            peer.sendall(out)
    except ConnectionError:
        return False
    return bool(data)
