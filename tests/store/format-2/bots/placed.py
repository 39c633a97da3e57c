from arena.sdk import Bot, serve


class Placed(Bot):
    def play(self, view):
        return view.legal[view.params.get("place", 0) % len(view.legal)]


serve(Placed)
