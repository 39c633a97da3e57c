import os
import subprocess

import pytest

from tests.support.cli import ARENA, ROOT

RUN = ROOT / "tests/store/format-1/run"


@pytest.mark.parametrize(
    "words", [["--help"], ["export", RUN], ["standings", RUN], ["check", "sample:lowest"]]
)
def test_a_closed_pipe_ends_every_command_silently_with_141(words):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = subprocess.run([*ARENA, *words], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*ARENA, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"No space left on device.\n")
