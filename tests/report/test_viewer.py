"""The replay viewer and the six seatings, in Chromium."""

import re

from playwright.sync_api import expect


def cards(page, where):
    return page.locator(f"{where} [data-card]").evaluate_all("all => all.map(card => card.dataset.card)")


def scores(page):
    return page.locator("#scores b").evaluate_all("all => all.map(score => Number(score.dataset.score))")


def shortest(matches):
    return min(matches, key=lambda match: len(match["rounds"]))


def test_stepping_through_a_match_ends_at_its_stored_score(visit, whole):
    match = shortest(whole)
    page = visit(f"replay.html#match={match['id']}")
    totals = [0, 0, 0]
    for number, played in enumerate(match["rounds"], 1):
        assert page.inner_text("#where") == f"Round {number} of {len(match['rounds'])}, the deal"
        assert scores(page) == totals
        assert [set(cards(page, f"[data-seat='{seat}']")) for seat in range(3)] == [
            *map(set, played["hands"])
        ]
        assert set(cards(page, ".aside")) == set(played["manni"])
        page.keyboard.press("]")
        totals = [total + tricks - 4 for total, tricks in zip(totals, played["tricks"], strict=True)]
    assert scores(page) == match["scores"]
    assert page.locator(".plate .count").all_inner_texts() == [
        f"{tricks} trick{'s' * (tricks != 1)}" for tricks in match["rounds"][-1]["tricks"]
    ]
    expect(page.locator("#narration")).to_contain_text("won.")


def test_keys_and_buttons_step_by_card_trick_and_round(visit, whole):
    match = whole[0]
    plays = match["rounds"][1]["plays"]
    page = visit(f"replay.html#match={match['id']}&round=2&card=1")
    for key, on_table in [
        *[("ArrowRight", plays[:2]), (".", plays[:3]), ("Shift+ArrowRight", plays[3:6])],
        *[("ArrowLeft", plays[3:5]), (",", plays[:3]), ("[", [])],
        *[("ArrowLeft", match["rounds"][0]["plays"][-3:]), ("End", match["rounds"][-1]["plays"][-3:])],
        *[("ArrowRight", match["rounds"][-1]["plays"][-3:]), ("Home", []), ("ArrowLeft", [])],
    ]:
        page.keyboard.press(key)
        assert cards(page, ".trick") == on_table, key
    for name, on_table in [
        *[("Next round", []), ("Next trick", []), ("Next card", plays[:1]), ("Next trick", plays[:3])],
        *[("Previous card", plays[:2]), ("Previous trick", []), ("Previous round", [])],
    ]:
        page.get_by_role("button", name=name).click()
        assert cards(page, ".trick") == on_table, name
    assert page.url.endswith("&round=2")


def test_it_plays_by_itself_and_stops_at_the_end(visit, whole):
    match = whole[0]
    page = visit(f"replay.html#match={match['id']}&round={len(match['rounds'])}&card=33")
    page.get_by_label("Speed").select_option("Fast")
    page.keyboard.press("Space")
    expect(page.locator("#narration")).to_contain_text(re.compile("won|shared the win"))
    expect(page.locator("#play")).to_have_text("Play")
    assert scores(page) == match["scores"]


def test_a_link_opens_an_exact_move_and_loads_only_its_group(visit, whole):
    match = next(match for match in whole if match["rounds"][2]["exchanged_by"] == 1)
    played = match["rounds"][2]
    page = visit(f"replay.html#match={match['id'][:8].upper()}&round=3&card=17")
    assert cards(page, ".trick") == played["plays"][15:17]
    assert set(cards(page, "[data-seat='1']")) == set(played["manni"]) - set(played["plays"][:17])
    assert set(cards(page, ".aside")) == set(played["hands"][1])
    assert {url.rpartition("/")[2] for url in page.requested if "/replays/" in url} == {
        "index.js",
        f"{match['group']}.js",
    }

    page.keyboard.press("ArrowRight")
    address, shown = page.url, page.inner_html("#felt")
    assert address.endswith(f"#match={match['id']}&round=3&card=18")
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#where")).to_contain_text("trick 6")
    assert page.inner_html("#felt") == shown


def test_one_seats_view_hides_what_it_could_not_see(visit, whole):
    match = next(match for match in whole if match["rounds"][0]["exchanged_by"] == 2)
    played = match["rounds"][0]
    page = visit(f"replay.html#match={match['id']}&seat=2")
    assert set(cards(page, "#felt")) == set(played["hands"][2])
    page.keyboard.press(".")
    assert set(cards(page, "#felt")) == {*played["hands"][2], *played["manni"]}
    page.get_by_label("Whose cards").select_option("0")
    assert set(cards(page, "#felt")) == set(played["hands"][0])
    assert page.url.endswith("&seat=0")
    page.get_by_label("Whose cards").select_option("")
    assert len(cards(page, "#felt")) == 48


def test_faults_are_marked_where_they_happened(visit, forfeited):
    page = visit(f"replay.html#match={forfeited['id']}")
    expect(page.locator("#fault-marks span")).to_have_count(3)
    expect(page.locator("#fault")).to_be_hidden()
    page.get_by_role("link", name="Round 1, trick 1").click()
    expect(page.locator("#fault")).to_have_text("Fault (crash): Ann exited with status 3.")
    assert page.get_attribute(".trick .faulted", "data-card") == forfeited["rounds"][0]["plays"][0]
    expect(page.locator("[data-seat='0']")).not_to_contain_text("forfeited")
    page.get_by_role("link", name="Round 2, trick 1").click()
    expect(page.locator("[data-seat='0']")).to_contain_text("forfeited")


def test_a_bad_link_is_explained_or_brought_into_range(visit, whole):
    page = visit("replay.html#match=<img src=x>")
    expect(page.locator("#reason")).to_have_text("This report has no replay of match <img src=x>.")
    visit(f"replay.html#match={whole[0]['id'][0]}")
    expect(page.locator("#reason")).to_contain_text("Several matches")
    visit(f"replay.html#match={whole[0]['id']}&round=9999&card=9999&seat=x")
    expect(page.locator("#where")).to_contain_text("trick 12")
    assert scores(page) == whole[0]["scores"]


def test_a_suit_is_told_by_its_sign_and_its_name(visit, whole):
    page = visit(f"replay.html#match={whole[0]['id']}")
    for card, text, name in [("TH", "10♥", "10 of hearts"), ("QC", "Q♣", "queen of clubs")]:
        face = page.locator(f"#felt [data-card={card}]")
        assert (face.text_content().rstrip("\ufe0e"), face.get_attribute("aria-label")) == (text, name)


def test_one_deal_is_shown_in_all_six_seatings(visit, whole):
    group = {match["id"]: match for match in whole if match["group"] == whole[0]["group"]}
    page = visit(f"replay.html#match={whole[0]['id']}&round=2")
    page.get_by_text("Compare the six seatings").click()
    expect(page.locator("#six section")).to_have_count(6)
    links = [link.get_attribute("href") for link in page.locator("#six h3 a").all()]
    seatings = [group[re.search("match=(\\w+)", link)[1]] for link in links]
    assert len({match["id"] for match in seatings}) == 6
    for number, match in enumerate(seatings, 1):
        panel, played = f"#six section:nth-child({number})", match["rounds"][1]
        assert set(cards(page, f"{panel} tbody tr:first-child")) == set(played["plays"][:3])
        assert page.locator(f"{panel} .made").all_inner_texts() == [*map(str, played["tricks"])]
    for seat in range(3):
        assert page.locator(f"#hands tr:nth-child({seat + 1}) .made").all_inner_texts() == [
            str(match["rounds"][1]["tricks"][seat])
            for name in seatings[0]["seats"]
            for match in seatings
            if match["seats"][seat] == name
        ]

    ended = len(shortest(seatings)["rounds"])
    page.get_by_label("Round", exact=True).select_option(str(ended))
    expect(page.locator("#six")).to_contain_text(f"Over after round {ended}.")
