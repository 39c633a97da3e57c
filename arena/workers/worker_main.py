"""A worker process: it takes jobs from its parent, one at a time, and sends back reports.

It runs as `python -m arena.workers.worker_main DESCRIPTOR sandboxed|open`, and ends when its parent does.
"""

import gc
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

from arena.errors import ArenaError
from arena.referee.jobs import Trials
from arena.referee.shift import play_shift
from arena.referee.trials import play_trials
from arena.sandbox.supervisor import supervise
from arena.workers.one_core import OneCore


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # the parent holds the other end, and writes nothing
    os._exit(1)


def _serve(connection: Connection, *, sandboxed: bool) -> None:
    with supervise(sandboxed=sandboxed) as supervisor:
        core = OneCore()
        while True:
            job = connection.recv()
            if isinstance(job, Trials):
                connection.send(play_trials(job, supervisor))
            else:
                for report in play_shift(job, supervisor):
                    connection.send(report)
                    core.review(report)


def main() -> None:
    # Ctrl-C is the parent's to handle. Unlike an ignored signal, a handler is not passed on to bots.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)  # open matches are many objects that live long, and hold no garbage
    connection = Connection(int(sys.argv[1]))
    try:
        try:
            _serve(connection, sandboxed=sys.argv[2] == "sandboxed")
        except ArenaError as error:
            connection.send(str(error))
        except (EOFError, ConnectionError):
            raise
        except OSError as error:
            connection.send(f"A worker can't run its bots: {error}.")
    except (EOFError, ConnectionError):
        os._exit(1)


if __name__ == "__main__":
    main()
