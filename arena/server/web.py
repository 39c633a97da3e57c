"""The web process: FastAPI under uvicorn."""

import asyncio
import logging
import socket
from math import ceil
from multiprocessing.connection import Connection
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from arena import __version__
from arena.config.contest import Contest
from arena.errors import ArenaError
from arena.model.settings import Settings
from arena.server import entrant_api, entrant_pages, host_pages, public_routes
from arena.server.board import Board
from arena.server.guard import Guard
from arena.server.live_pages import live_pages
from arena.server.submissions import Refusal
from arena.server.visit import Site, page, see

ROUTERS = public_routes.api, public_routes.pages, entrant_api.api, entrant_pages.pages, host_pages.pages


def make_app(site: Site) -> FastAPI:
    # FastAPI's own pages about the API would load scripts from another host.
    app = FastAPI(title="Arena", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.site = site
    for router in ROUTERS:
        app.include_router(router)
    for kind in (ArenaError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app


def serve_web(
    listener: socket.socket,
    publisher: Connection,
    ready: Connection,
    folder: Path,
    settings: Settings,
    contest: Contest,
) -> None:
    async def serve() -> None:
        board = Board(publisher, folder, contest)
        app = Guard(make_app(Site(folder, contest, live_pages(settings, contest), board)))
        # An address may hold a token that was pasted in the wrong place, so none is logged.
        config = uvicorn.Config(
            app, access_log=False, log_level="error", server_header=False, lifespan="off", ws="none"
        )
        await board.refresh()
        ready.send(None)
        async with asyncio.TaskGroup() as tasks:
            renewing = tasks.create_task(board.keep_fresh())
            await uvicorn.Server(config).serve([listener])
            renewing.cancel()

    asyncio.run(serve())


async def _refuse(request: Request, error: Exception) -> Response:
    refusal, is_api = _as_refusal(error), request.scope["path"].startswith("/api/")
    response: Response
    if is_api:
        response = JSONResponse({"detail": str(refusal)}, refusal.status)
    elif refusal.status == 401 and request.method == "GET":
        return see(request, "signin")
    else:
        response = page(request, "refusal.html", None, refusal.status, problem=str(refusal))
    if refusal.retry_after:
        response.headers["Retry-After"] = str(ceil(refusal.retry_after))
    if refusal.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return Refusal(error.status_code, f"{error.detail}.")
    if isinstance(error, RequestValidationError):
        return Refusal(422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors()))
    logging.error("%s", error)  # it names the host's files
    return Refusal(503, "The server can't reach its data just now. Try again, or tell the host.", 5)
