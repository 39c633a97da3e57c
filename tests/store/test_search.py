"""The store's search, against `arena matches`."""

import pytest

from arena.report.listing import Search, find_matches, ordered
from arena.store.run import open_run
from arena.store.search import search, starting_with, whole_group
from tests.report.league import CLASS, make_class, make_league


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("class"))


@pytest.mark.parametrize("bot", [None, CLASS[1], CLASS[5], CLASS[-1]])
@pytest.mark.parametrize("fault", ["", "any", "crash"])
def test_it_finds_what_the_command_lists(folder, bot, fault):
    wanted = Search([bot] if bot else [], faulted=bool(fault), fault="crash" if fault == "crash" else None)
    with open_run(folder) as run:
        listed = ordered(find_matches(run, wanted), "margin", False)
        found, total = search(run, 60, bot=bot, fault=fault, order="widest")
    assert total == len(listed)
    assert [(each.record.id, *each[1:]) for each in found] == [
        (m.id, m.margin, m.fault_count) for m in listed[:60]
    ]


def test_a_group_that_lacks_a_seating_is_never_found(tmp_path):
    with open_run(make_league(tmp_path)) as run:
        found = {each.record.id for each in search(run, 999)[0]}
        assert (len(found), run.progress.played) == (66, 71)
        for record in run.matches():
            assert bool(starting_with(run, record.id)) == (record.id in found)
            assert len(whole_group(run, record.id)) == 6 * (record.id in found)
