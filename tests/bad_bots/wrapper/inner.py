import os

from arena.sdk import Bot, serve


class Inner(Bot):
    def play(self, view):
        while os.path.exists("orders.json"):  # any orders mean: spin
            pass
        return view.legal[0]


serve(Inner)
