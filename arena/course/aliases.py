"""Names for students' bots. They are drawn by lot, so nothing about a student leads to one."""

import secrets
from collections.abc import Container

_FIRST = """
    alpine amber arctic autumn azure breezy bronze cedar cobalt copper coral cosmic crimson dappled dusky
    emerald frosty gilded golden granite indigo ivory lilac lunar maple marble misty mossy nimble northern
    ochre polar quartz russet saffron scarlet silver solar speckled starry sunlit tawny tidal topaz velvet
    winter
"""
_SECOND = """
    auk avocet badger beaver bison curlew dolphin dunlin eider falcon ferret finch fulmar gannet gecko godwit
    grebe heron ibex kestrel lapwing lemur lynx marmot marten moose narwhal orca osprey otter owl panda
    pelican petrel plover ptarmigan puffin reindeer salmon skua sparrow starling tern toucan walrus whimbrel
"""


def new_alias(taken: Container[str]) -> str:
    """Two words, or three once those are hard to come by. With no digits, none can hold an id by chance."""
    tries = 0
    while True:
        words = [_FIRST] * (1 + tries // 5) + [_SECOND]
        if (alias := "-".join(secrets.choice(each.split()) for each in words)) not in taken:
            return alias
        tries += 1
