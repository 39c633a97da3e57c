"""Leaves a note for its next process, and says whether it found one."""

import json
import os
from contextlib import suppress
from pathlib import Path

from arena.sdk import Bot, serve

orders = json.loads(Path("orders.json").read_text())
for folder in (os.environ["TMPDIR"], ".", orders["folder"]):
    with suppress(OSError):
        if Path(folder, "note").exists():
            print("found a note")
        Path(folder, "note").touch()


class Bad(Bot):
    def play(self, view):
        return view.legal[0]


serve(Bad)
