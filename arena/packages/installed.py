"""What is installed already: Arena's own libraries, which every Python bot can import."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

DISTRIBUTION = "manni-arena"
_SDK_IMPORTS = "hpack", "protobuf"


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


@cache
def arenas_libraries() -> dict[str, str]:
    """Versions by name."""
    found = with_their_needs([Requirement(DISTRIBUTION)])
    return {name: version for name, version in found.items() if name != DISTRIBUTION}


@cache
def sdk_needs() -> list[Requirement]:
    """A bot's packages come before Arena's, so its copy of these is the one that the SDK runs on."""
    ours = next(iter(metadata.distributions(name=DISTRIBUTION)), None)
    return [each for each in _needs(ours, ()) if name_of(each) in _SDK_IMPORTS] if ours else []


def with_their_needs(requirements: Iterable[Requirement], folders: Sequence[str] = ()) -> dict[str, str]:
    """The versions of these and all that they need, as far as they are in `folders` or Arena's Python."""
    versions: dict[str, str] = {}
    waiting, seen = list(requirements), set()
    while waiting:
        wanted = waiting.pop()
        name = name_of(wanted)
        if (key := (name, frozenset(wanted.extras))) in seen:
            continue
        seen.add(key)
        places = metadata.distributions(name=name, path=list(folders)), metadata.distributions(name=name)
        if found := next((each for place in places for each in place), None):
            versions[name] = found.version
            waiting += _needs(found, wanted.extras)
    return versions


def _needs(distribution: metadata.Distribution, extras: Iterable[str]) -> list[Requirement]:
    needs = []
    for line in distribution.requires or ():
        try:
            need = Requirement(line)
        except InvalidRequirement:  # old wheels have lines that today's rules forbid
            continue
        if not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            needs.append(need)
    return needs
