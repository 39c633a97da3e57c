"""`Decide` calls to the SDK's server, written straight to its socket at a fraction of grpcio's cost.

Any bot can claim to be the SDK. So this reads a bounded number of bytes, decodes no header, and gives up at
anything but one plain answer. Why a call failed is left for grpcio to find.
"""

import socket
from contextlib import suppress

from hpack import Encoder

from arena.protocol import MAX_REPLY_BYTES, SERVICE
from arena.protocol.frames import (
    ACK,
    DATA,
    END_HEADERS,
    END_STREAM,
    GREETING,
    HEAD,
    HEADERS,
    MESSAGE_HEAD,
    PREFACE,
    SETTINGS,
    Window,
    frame,
    message,
)

_REQUEST: dict[bytes | str, bytes | str] = {
    ":method": "POST",
    ":scheme": "http",
    ":path": f"/{SERVICE}/Decide",
    ":authority": "localhost",
    "content-type": "application/grpc",
    "te": "trailers",
}
_encoder = Encoder()
_FIRST_HEADERS, _LATER_HEADERS = (_encoder.encode(_REQUEST, huffman=False) for _ in range(2))


class DirectLine:
    def __init__(self, socket_path: str) -> None:
        self._path = socket_path
        self._socket = socket.socket(socket.AF_UNIX)
        self._window = Window()
        self._stream = 1
        self._owed, self._headers = PREFACE + GREETING, _FIRST_HEADERS

    def decide(self, request: bytes) -> bytes:
        """Raises `OSError`, after which the line is of no use."""
        stream = self._stream
        if stream == 1:
            self._socket.connect(self._path)
        call = (
            frame(HEADERS, END_HEADERS, stream, self._headers),
            frame(DATA, END_STREAM, stream, message(request)),
        )
        self._socket.sendall(b"".join((self._owed, *call)))
        data = self._answer()
        self._owed = frame(SETTINGS, ACK, 0) if stream == 1 else b""
        self._owed += self._window.update(len(data))
        self._stream, self._headers = stream + 2, _LATER_HEADERS
        reply = data[MESSAGE_HEAD:]
        if data[:MESSAGE_HEAD] != len(reply).to_bytes(MESSAGE_HEAD):
            raise ConnectionError("the answer is not one message")
        return reply

    def interrupt(self) -> None:
        """From any thread."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def _answer(self) -> bytes:
        """The data that comes before the call's trailers."""
        received, at, parts = bytearray(), 0, []
        while (more := self._socket.recv(1 << 16)) and len(received) + len(more) <= MAX_REPLY_BYTES:
            received += more
            while at + HEAD.size <= len(received):
                head, flags, stream = HEAD.unpack_from(received, at)
                end = at + HEAD.size + (head >> 8)
                if end > len(received):
                    break
                if stream == self._stream:
                    if head & 255 == DATA:
                        parts.append(received[at + HEAD.size : end])
                    elif flags & END_STREAM:
                        return b"".join(parts)
                at = end
        raise ConnectionError("the answer is cut short, or too long")
