"""The standings, the bots' pages and the list of replays, in Chromium."""

import json
from collections import Counter

import pytest
from playwright.sync_api import expect

from arena.report.folder import bot_page
from arena.text import printable
from tests.report.league import HOSTILE, NAMES
from tests.support.cli import arena


def column(page, table, number):
    return page.locator(f"{table} tbody tr > :nth-child({number})").all_inner_texts()


def test_standings_are_those_of_the_command_and_sort_both_ways(visit, run):
    rows = json.loads(arena("standings", run, "--format", "json").stdout)["standings"][:4]
    page = visit("index.html")
    assert column(page, "#standings", 2) == [printable(row["bot"]) for row in rows]
    assert column(page, "#standings", 3) == [f"{row['win_rate']:.1%}" for row in rows]
    assert page.locator("#standings .interval .span").count() == 4
    assert page.locator("#standings .close").count() == sum(row["apart_from_next"] is False for row in rows)
    expect(page.locator("#certainty")).to_contain_text("Too close to call")

    by_points = [printable(row["bot"]) for row in sorted(rows, key=lambda row: -row["points_per_round"])]
    assert by_points != column(page, "#standings", 2)
    heading = page.get_by_role("button", name="Points a round")
    heading.click()
    assert column(page, "#standings", 2) == by_points
    heading.press("Enter")
    assert column(page, "#standings", 2) == by_points[::-1]
    expect(page.locator("#standings [aria-sort]")).to_have_attribute("aria-sort", "ascending")
    page.get_by_role("button", name="Bot").click()
    assert column(page, "#standings", 2)[-2:] == ["Ann", "Björk"]


def test_first_page_has_the_heat_map_the_lines_and_the_terms(visit, run):
    above = json.loads(arena("standings", run, "--crosstable", "--format", "json").stdout)["crosstable"]
    page = visit("index.html")
    assert page.locator("#heat tbody td").all_inner_texts() == [
        "" if share is None else f"{100 * share:.0f}" for row in above.values() for share in row.values()
    ]
    page.locator(".legend a").first.focus()
    assert page.locator("polyline.picked").get_attribute("id") == "line-0"
    for words in ("At 10 points", "1s of CPU time", "512MB", "On for every match"):
        expect(page.locator("#terms")).to_contain_text(words)
    expect(page.locator("#unranked")).to_have_text("Not ranked: Mute (did not start), Wild (disqualified).")


def test_every_page_shows_a_hostile_name_as_text_and_fits_a_phone(visit, whole):
    match = next(match["id"] for match in whole if match["faults"] and HOSTILE in match["seats"])
    pages = ["index.html", "matches.html", f"replay.html#match={match}&card=3", f"deal.html#match={match}"]
    for address in [*pages, *map(bot_page, NAMES)]:
        page = visit(address)
        page.set_viewport_size({"width": 360, "height": 740})
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main :is(img, script, u), .sentences b").count() == 0, address
        assert "\x1b" not in page.content(), address
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_a_bots_page_gives_its_faults_and_links_to_the_move(visit, forfeited):
    page = visit("index.html")
    page.locator("#standings").get_by_text("Ann", exact=True).click()
    expect(page.locator("h1")).to_have_text("Ann")
    expect(page.locator(".figures")).to_contain_text("125µs")
    expect(page.locator("#faults")).to_contain_text("Ann played <b>9S</b>, which it did not hold.")
    page.locator("#faults li", has_text="exchange").get_by_role("link").click()
    expect(page.locator("#subtitle")).to_contain_text(forfeited["id"])
    expect(page.locator("#fault")).to_have_text("Fault (timeout): Ann ran out of time.")


@pytest.mark.parametrize(("section", "pick"), [("#best", max), ("#worst", min)])
def test_a_bots_page_links_to_its_best_and_worst_matches(visit, whole, section, pick):
    def merit(match):
        scores = list(match["scores"])
        seat = match["seats"].index("Björk")
        return seat in match["winners"], scores.pop(seat) - max(scores)

    own = {match["id"]: merit(match) for match in whole if "Björk" in match["seats"]}
    page = visit(bot_page("Björk"))
    page.locator(f"{section} a.id").first.click()
    expect(page.locator("#title")).to_contain_text("Björk")
    assert own[page.url.partition("match=")[2]] == pick(own.values())


def test_a_bot_that_never_played_has_a_page_that_says_why(visit):
    expect(visit(bot_page("Mute")).locator(".notice")).to_have_text("Did not start: exited with status 1.")
    expect(visit(bot_page("Wild")).locator("#trials")).to_contain_text("Wild raised KeyError.")


def test_the_list_of_replays_filters_and_grows(visit, whole):
    page = visit("matches.html")
    expect(page.locator("#list tr")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    assert column(page, ".replays", 1) == [match["id"][:8] for match in whole]
    page.get_by_label("With faults").check()
    assert column(page, ".replays", 1) == [match["id"][:8] for match in whole if match["faults"]]

    visit(bot_page(HOSTILE)).get_by_text("Its replays").click()
    played = Counter(name for match in whole for name in match["seats"])
    expect(page.locator("#count")).to_have_text(f"{played[HOSTILE]} matches")


def test_the_theme_follows_the_system_until_the_reader_chooses(visit):
    def background(page):
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = visit("index.html")
    light = background(page)
    page.emulate_media(color_scheme="dark")
    assert background(page) != light
    page.locator("#theme").click()
    assert background(page) == light
    assert background(visit("index.html")) == light
