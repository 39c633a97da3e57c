"""The frames of unary gRPC over HTTP/2 (RFC 9113), for the SDK's server and the referee's line to it."""

import struct

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
HEAD = struct.Struct(">IBI")
"""A frame's length and type, its flags, and its stream."""
SETTING = struct.Struct(">HI")
DATA, HEADERS, RESET, SETTINGS, PING, WINDOW_UPDATE, CONTINUATION = 0, 1, 3, 4, 6, 8, 9
END_STREAM = ACK = 1
END_HEADERS, PADDED, PRIORITY = 4, 8, 32
INITIAL_WINDOW_SIZE, _MAX_FRAME_SIZE = 4, 5
MESSAGE_HEAD = 5
"""gRPC's: whether the message is compressed, and its length."""

SDK_MARK = ("arena-sdk", "1")
"""The header by which the SDK's server says that it keeps to `GREETING`, and needs no frame answered."""
_WINDOW, _FRAME = 1 << 24, 1 << 20  # a full batch is 400 KB


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return HEAD.pack(len(payload) << 8 | kind, flags, stream) + payload


def message(content: bytes) -> bytes:
    return len(content).to_bytes(MESSAGE_HEAD) + content


GREETING = frame(
    SETTINGS, 0, 0, SETTING.pack(INITIAL_WINDOW_SIZE, _WINDOW) + SETTING.pack(_MAX_FRAME_SIZE, _FRAME)
) + frame(WINDOW_UPDATE, 0, 0, _WINDOW.to_bytes(4))


class Window:
    """What a peer may send after `GREETING`. It is opened again long before any message could fill it."""

    def __init__(self) -> None:
        self._received = 0

    def update(self, received: int) -> bytes:
        """The frame to send, if one is due, now that so many more bytes of data have come."""
        self._received += received
        if self._received < _WINDOW // 2:
            return b""
        received, self._received = self._received, 0
        return frame(WINDOW_UPDATE, 0, 0, received.to_bytes(4))
