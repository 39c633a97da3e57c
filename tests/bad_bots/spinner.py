"""Never stops computing."""

from arena.sdk import Bot, serve


class Bad(Bot):
    def play(self, view):
        while True:
            pass


serve(Bad)
