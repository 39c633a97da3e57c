"""Starts a process."""

import subprocess

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        subprocess.run(["true"], check=True)
        return view.legal[0]


serve(Bad)
