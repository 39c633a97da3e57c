"""The `arena` command. One module a command: parse, call, print.

A command imports what it needs when it runs, so that `arena --help` answers at once.
"""

import os
import signal
import sys

from arena.cli.streams import guard_streams
from arena.errors import ArenaError
from arena.text import printable_lines


def main() -> None:
    """Run a command, and turn each way that it can fail into a message and an exit status."""
    guard_streams()
    # Our matrices are small, and idle BLAS threads would spin on the bots' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from arena.cli.app import app

        try:
            app(prog_name="arena")
        finally:
            sys.stdout.flush()
    except ArenaError as error:
        print(printable_lines(str(error)), file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(printable_lines(f"{where}{error.strerror or error}."), file=sys.stderr)
        sys.exit(1)
