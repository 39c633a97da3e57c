from arena.sdk import Bot, serve


class Hopeless(Bot):
    def exchange(self, view):
        return view.seed % 3 == 0

    def play(self, view):
        return view.hand[-1]


serve(Hopeless)
