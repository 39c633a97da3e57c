"""Files that sit beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parent

SAMPLE_BOTS = _ROOT / "sample_bots"
PROTO = _ROOT / "protos" / "manni" / "v1" / "bot.proto"
