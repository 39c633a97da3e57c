from arena.sdk import Bot, serve


class Low(Bot):
    def exchange(self, view):
        return view.seed % 3 == 0

    def play(self, view):
        return view.legal[0]


serve(Low)
