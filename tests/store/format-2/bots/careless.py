from arena.sdk import Bot, serve


class Careless(Bot):
    def exchange(self, view):
        return view.seed % 3 == 0

    def play(self, view):
        return view.hand[0] if view.round > 1 else view.legal[-1]


serve(Careless)
