import re

import pytest

from arena.sdk import Rules, View
from arena.store.run import open_run
from arena.testing import load_table, load_view
from tests.support.cli import arena, write_league

RULES = Rules(target_score=40, max_rounds=4)

TELLTALE = """
from arena.sdk import Bot, serve

class Telltale(Bot):
    def exchange(self, view):
        self.tell(view)
        return view.rng.random() < 0.3

    def play(self, view):
        self.tell(view)
        return view.legal[-1]

    def tell(self, view):
        if {condition}:
            raise ValueError("sent " + view._decision.hex())

serve(Telltale)
"""
CONDITIONS = {
    "asked": "view.round == 3 and view.in_exchange",
    "playing": "view.round == 2 and len(view.hand) in (12, 5) and not view.in_exchange",
    "sound": "False",
    "hopeless": "len(view.hand) == 7",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    for name, condition in CONDITIONS.items():
        (folder / f"{name}.py").write_text(TELLTALE.format(condition=condition))
    league = write_league(folder, {name: f"{name}.py" for name in CONDITIONS}, rules=RULES._asdict())
    arena("run", league, "--out", folder / "run", "--workers", 1)
    return folder / "run"


@pytest.fixture
def match(run):
    with open_run(run) as stored:
        return next(stored.matches()).id


def test_the_view_of_a_fault_is_the_one_that_the_bot_was_sent(run):
    with open_run(run) as stored:
        records = [*stored.matches(faulted=True), *stored.entry("hopeless").trials]
    faulted = set()
    for record in records:
        for fault in record.faults:
            sent = bytes.fromhex(re.findall(r"sent ([0-9a-f]+)", fault.output)[-1])
            view = load_view(str(run), record.id[:10], round=fault.round, ply=fault.ply, seat=fault.seat)
            assert view == View(sent, RULES)
            faulted.add(record.seats[fault.seat])
    assert faulted == {"asked", "playing", "hopeless"}


def test_a_play_needs_no_seat(run, match):
    view = load_view(run, match, 1, 20)
    assert (view.round, len(view.plays)) == (1, 20)
    with pytest.raises(ValueError, match=f"was seat {view.seat}'s"):
        load_view(run, match, 1, 20, (view.seat + 1) % 3)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ((4, 0), "Its rounds are 0 to 3"),
        ((0, 33), "plies 0 to 32"),
        ((-1, 0), "no decision at ply 0 in round -1"),
        ((0, None), "say whose"),
        ((0, None, 3), "in the exchange by seat 3"),
    ],
)
def test_a_decision_that_was_never_asked_for_is_refused(run, match, where, message):
    with pytest.raises(ValueError, match=message):
        load_view(run, match, *where)


def test_a_missing_run_or_match_is_refused(run, match):
    with pytest.raises(ValueError, match="has no match zzz"):
        load_view(run, "zzz", 0, 0)
    with pytest.raises(ValueError, match="nowhere"):
        load_view(run.parent / "nowhere", match, 0, 0)


def test_a_stored_round_plays_again_on_its_table(run, match):
    with open_run(run) as stored:
        played = stored.find(match)[0].rounds[1]
    table = load_table(run, match, 1)
    assert tuple(map(bytes, table.hands)) == played.deal.hands
    while table.in_exchange:
        table.exchange(table.turn == played.exchanged_by)
    for ply, card in enumerate(played.plays):
        if ply == 7:
            later = load_table(run, match, 1, ply)
            assert (later.hands, later.view()) == (table.hands, load_view(run, match, 1, ply))
        table.play(card)
    assert table.tricks == played.tricks
