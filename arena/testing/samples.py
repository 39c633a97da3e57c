"""The sample bots as classes, for opponents in a test."""

from functools import cache
from importlib.util import module_from_spec, spec_from_file_location

from arena.sdk import Bot
from arena.shipped import SAMPLE_BOTS


@cache
def sample_bot(name: str) -> type[Bot]:
    """The class of a bot that ships with Arena: `sample_bot("counter")`."""
    # By path, since with the folder on sys.path its random.py would hide the standard module.
    paths = {path.stem: path for path in sorted(SAMPLE_BOTS.glob("*.py"))}
    stem = name.strip().lower().removeprefix("sample:")
    if stem not in paths:
        raise ValueError(f"There is no sample bot {name!r}. The samples are {', '.join(paths)}.")
    spec = spec_from_file_location(f"sample_bots.{stem}", paths[stem])
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    bot: type[Bot] = getattr(module, stem.title())
    return bot
