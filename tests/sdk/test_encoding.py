import subprocess
import sys

from hypothesis import given

from arena.sdk import ACTION_COUNT, OBSERVATION_SIZE, Card, action_mask, decode_action, encode, encode_action
from arena.testing import view_from_text
from tests.sdk.positions import matches, view_of


@given(matches())
def test_the_mask_allows_exactly_the_legal_answers(match):
    view = view_of(match)
    answers = [decode_action(view, action) for action in range(ACTION_COUNT)]
    assert [encode_action(view, answer) for answer in answers] == list(range(ACTION_COUNT))
    allowed = [answer for answer, may in zip(answers, action_mask(view), strict=True) if may]
    assert sorted(allowed) == list(view.legal or (False, True))
    numbers = encode(view)
    assert len(numbers) == OBSERVATION_SIZE and -1 <= min(numbers) <= max(numbers) <= 1


def test_the_layout_is_the_documented_one():
    view = view_from_text("""
        round: 4; scores: 5 -1 -4; exchanged_by: 2
        plays: AS 3C 3S / KD 4D
        hand: AH 3H AD 3D 4C 5C 6C 7C 8C 9C TC
    """)
    assert (view.trump, view.seat, view.dealer) == ("H", 0, 0)
    numbers = {place: value for place, value in enumerate(encode(view)) if value}
    hand = [0, 11, *range(25, 32), 36, 47]  # hearts, spades, clubs, diamonds
    played = {"AS": 23, "3C": 24, "3S": 12, "KD": 46, "4D": 37}
    ones = [
        *hand,
        *(48 + card for card in range(48) if card not in [*hand, *played.values()]),
        144 + 47,
        *(192 + 11, 192 + 47),
        *(240 + played["KD"], 288 + played["4D"]),
        *(336 + played["3S"], 384 + played["AS"], 432 + played["3C"]),
        *(480 + 2 * 4 + 1, 492 + 3, 496 + 3, 500, 503 + 2),
    ]
    fractions = {507: 1 / 12, 509: 0.25, 510: -0.05, 511: -0.2}
    assert {place: round(value, 5) for place, value in numbers.items()} == dict.fromkeys(ones, 1) | {
        place: round(value, 5) for place, value in fractions.items()
    }
    assert decode_action(view, 11) == Card("AH")


def test_it_needs_no_numpy():
    code = "import sys; from arena.sdk import encode; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
