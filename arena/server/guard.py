"""What every request passes through: safety headers, and a pace that leaves the cores to the bots."""

import asyncio
import time

from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_READS_A_SECOND = 320
_BURST_SECONDS = 0.2
_LONGEST_WAIT = 5.0


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._next_turn = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if scope.get("method") in ("GET", "HEAD"):
            scope = {**scope, "method": "GET"}  # uvicorn leaves out the body of a HEAD
            if not await self._wait_for_turn():
                app = PlainTextResponse("The server is busy.", 503, {"Retry-After": "5"})
        await app(scope, receive, send_safely)

    async def _wait_for_turn(self) -> bool:
        now = time.monotonic()
        turn = max(self._next_turn, now - _BURST_SECONDS)
        if turn > now + _LONGEST_WAIT:
            return False
        self._next_turn = turn + 1 / _READS_A_SECOND
        if turn > now:
            await asyncio.sleep(turn - now)
        return True
