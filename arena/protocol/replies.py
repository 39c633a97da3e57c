"""Reading what a bot sends back, which may be anything."""

from collections.abc import Sequence
from typing import TypeAlias

from google.protobuf.message import DecodeError

from arena.protocol import bot_pb2 as pb
from arena.text import counted

Answer: TypeAlias = int | bool | pb.Failure | None
"""A card's number, whether to swap, the bot's own report of a failure, or `None` for an empty action."""

_ONE_CARD = pb.DecideResponse(actions=[pb.Action(card=pb.CARD_3C)]).SerializeToString()
_CARD_HEAD, _STRIDE = _ONE_CARD[:-1], len(_ONE_CARD)


class MalformedReply(ValueError):
    """The text completes "The bot ..."."""


def read_hello(reply: bytes) -> pb.HelloResponse:
    try:
        return pb.HelloResponse.FromString(reply)
    except DecodeError:
        raise MalformedReply("sent a reply that is not a HelloResponse") from None


def read_answers(reply: bytes, count: int) -> Sequence[Answer]:
    if len(reply) == count * _STRIDE:
        # The usual reply has only cards, each the last byte of an action: no parser is needed.
        cards = reply[_STRIDE - 1 :: _STRIDE]
        heads = bytearray(reply)
        del heads[_STRIDE - 1 :: _STRIDE]
        if heads == _CARD_HEAD * count and cards.isascii():
            return cards
    try:
        actions = pb.DecideResponse.FromString(reply).actions
    except DecodeError:
        raise MalformedReply("sent a reply that is not a DecideResponse") from None
    if len(actions) != count:
        raise MalformedReply(f"sent {counted(len(actions), 'action')} for {counted(count, 'decision')}")
    return [action.card or _other_than_card(action) for action in actions[:]]


def _other_than_card(action: pb.Action) -> Answer:
    choice = action.WhichOneof("choice")
    answer: Answer = getattr(action, choice) if choice else None
    return answer
