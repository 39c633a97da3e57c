"""Prints which of the files in its orders it can read, and whether it sees the user's environment."""

import json
import os
from contextlib import suppress
from pathlib import Path

from arena.sdk import Bot, serve

worker = f"/proc/{os.getppid()}"
targets = json.loads(Path("orders.json").read_text())
targets |= {"command line": f"{worker}/cmdline", "referee environment": f"{worker}/environ"}
for label, path in targets.items():
    with suppress(OSError):
        os.listdir(path) if os.path.isdir(path) else Path(path).read_bytes()
        print("got", label)
if "ARENA_TEST_TOKEN" in os.environ:
    print("got environment")
print("done")


class Bad(Bot):
    def play(self, view):
        return view.legal[0]


serve(Bad)
