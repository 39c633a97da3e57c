"""The sample bots as classes, for opponents in a test."""

from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from arena.config.bot_paths import locate
from arena.errors import InputError
from arena.sdk import Bot


@cache
def sample_bot(name: str) -> type[Bot]:
    """The class of a bot that ships with Arena: `sample_bot("counter")`."""
    try:
        path = locate(f"sample:{name.removeprefix('sample:')}", Path())
    except InputError as error:
        raise ValueError(str(error)) from None
    # By path, since with the folder on sys.path its random.py would hide the standard module.
    spec = spec_from_file_location(f"sample_bots.{path.stem}", path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    bot: type[Bot] = getattr(module, path.stem.title())
    return bot
