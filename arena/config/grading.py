"""A league file's `grading`: the points for reaching each baseline."""

from collections.abc import Sequence

from yaml import MappingNode, Node

from arena.model.settings import Grading
from arena.text import folded
from arena.typed import values
from arena.typed.document import Document, is_empty
from arena.typed.spelling import shown, suggestion

_POINTS = values.decimal(0, 1_000_000)


def read_grading(document: Document, node: Node | None, baselines: Sequence[str]) -> Grading:
    if node is None or is_empty(node) or not baselines:
        return ()
    example = f"Write grading: {{{shown(baselines[0])}: 100}}, with a space after each colon."
    pairs = [pair for item in document.items(node) if isinstance(item, MappingNode) for pair in item.value]
    if not pairs:
        document.complain(node, f"grading should give points for baselines. {example}")
    proper = {folded(name): name for name in baselines}
    found: dict[str, float] = {}
    for key, value in pairs:
        typed = document.value(key, "a name in grading", str.strip) or ""
        name = proper.get(folded(typed)) or proper.get(folded(typed).removeprefix("sample:"))
        if name is None:
            mend = example if is_empty(value) else suggestion(typed, baselines)
            document.complain(key, f"grading names {shown(typed)}, which is not one of the baselines. {mend}")
        elif name in found:
            document.complain(key, f"grading.{shown(name)} is repeated. Remove one of them.")
        else:
            found[name] = document.value(value, f"grading.{shown(name)}", _POINTS) or 0
    return tuple(found.items())
