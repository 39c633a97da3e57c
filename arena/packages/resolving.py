"""From what a bot asks for to exact versions of all that it needs."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from packaging.requirements import Requirement

from arena.packages.failures import BadRequirements
from arena.packages.installed import arenas_libraries, sdk_needs
from arena.packages.requirements_file import FILE_NAME, Wanted
from arena.packages.uv import run_uv, work_folder
from arena.typed.spelling import shown

_PIN = re.compile(r"(?m)^([a-z0-9-]+)==([\w.!+-]+)")
_NAMES_SHOWN = 10


def resolve(wanted: Wanted, allowed: Collection[str] | None, seconds: float) -> tuple[str, ...]:
    """Sorted `name==version`. `allowed` is the league's list, if it has one."""
    try:
        versions = _versions(wanted.requirements, allowed, seconds)
    except BadRequirements:
        own = [each for each in wanted.requirements if each.name not in arenas_libraries()]
        if not wanted.lists_arena or len(own) == len(wanted.requirements):
            raise
        versions = _versions(own, allowed, seconds)  # frozen under another Python, whose versions won't do
    require_allowed(wanted.requirements, allowed, versions)
    return tuple(sorted(f"{name}=={version}" for name, version in versions.items()))


def permitted(requirements: Iterable[Requirement], allowed: Collection[str] | None) -> list[Requirement]:
    return [each for each in requirements if allowed is None or each.name in allowed]


def require_allowed(
    requirements: Iterable[Requirement], allowed: Collection[str] | None, needed: Collection[str]
) -> None:
    """A package that is not on the list may be there if one on the list needs it, or Arena does."""
    if allowed is None:
        return
    if others := sorted({each.name for each in requirements} - {*allowed, *needed, *arenas_libraries()}):
        raise BadRequirements(
            f"{FILE_NAME} lists {_some(others)}, which this league does not allow. "
            f"It allows {_some(allowed)}."
        )


def _versions(
    requirements: Sequence[Requirement], allowed: Collection[str] | None, seconds: float
) -> dict[str, str]:
    ours, asked = arenas_libraries(), permitted(requirements, allowed)
    missing = {
        each.name
        for each in asked
        if each.extras
        or each.name not in ours
        or not each.specifier.contains(ours[each.name], prereleases=True)
    }
    versions = {each.name: ours[each.name] for each in asked if each.name not in missing}
    if not missing:
        return versions
    bounds = [f"{each.name}{each.specifier}" for each in (*requirements, *sdk_needs()) if each.specifier]
    with work_folder() as folder:
        wants, limits, pins = (Path(folder, name) for name in ("wants", "limits", "pins.txt"))
        wants.write_text("\n".join(str(each) for each in asked if each.name in missing))
        limits.write_text("\n".join(bounds))
        # uv keeps the versions that its output has already, where it can. These need no download.
        pins.write_text("\n".join(f"{name}=={version}" for name, version in ours.items()))
        try:
            run_uv(["compile", wants.name, "-c", limits.name, "-o", pins.name], folder, seconds)
        except BadRequirements as failure:
            clashes = [str(need) for need in sdk_needs() if str(need) in str(failure)]
            why = (
                f"conflicts with Arena's SDK, which needs {' and '.join(clashes)}"
                if clashes
                else "can't be met"
            )
            raise BadRequirements(f"{FILE_NAME} {why}: {failure}") from None
        return versions | dict(_PIN.findall(pins.read_text()))


def _some(names: Collection[str]) -> str:
    return ", ".join(map(shown, sorted(names)[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
