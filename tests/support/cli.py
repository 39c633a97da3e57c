"""Running the real command."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

from arena.store.run import open_run

ROOT = Path(__file__).resolve().parents[2]
ARENA = [sys.executable, "-m", "arena"]


def arena(*arguments, status=0, **options):
    """Run `arena`, and check its exit status and that it did not end in a traceback of its own."""
    done = subprocess.run([*ARENA, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert not any(line.startswith("Traceback") for line in done.stderr.splitlines()), done.stderr
    return done


def write_league(folder, bots, **settings):
    """Write `league.yaml`. `bots` maps each name to a path or a sample."""
    league = {"seed": 1, "repeats": 1, **settings}
    league["bots"] = [{"name": name, "path": str(path)} for name, path in bots.items()]
    path = folder / "league.yaml"
    path.write_text(json.dumps({key: value for key, value in league.items() if value is not None}))
    return path


def exported(run):
    return [json.loads(line) for line in arena("export", run).stdout.splitlines()]


def standings(run):
    """The rows of the JSON, by bot."""
    rows = json.loads(arena("standings", run, "--format", "json").stdout)["standings"]
    return {row["bot"]: row for row in rows}


def stored_matches(run):
    """How many a run has so far. It is quick enough to poll."""
    with open_run(run) as stored:
        return stored.progress.played


def fingerprint(run):
    """A hash of its export in the fields of format 1, to compare with what release 1 played."""
    text = arena("export", run).stdout.replace('"stage":"league",', "")
    return hashlib.sha256(text.encode()).hexdigest()[:16]
