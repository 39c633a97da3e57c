import os

import pytest

from arena.sandbox import procfs

FIGURES = b"VmSize: 900 kB\nVmHWM: 300 kB\nVmRSS: 200 kB\nVmPTE: 4 kB\nThreads: 7\n"


def showing(monkeypatch, path, text):
    read = procfs._read
    path.write_bytes(text)
    monkeypatch.setattr(procfs, "_read", lambda _: read(str(path)))


def test_the_figures_are_found_after_any_number_of_groups(tmp_path, monkeypatch):
    showing(monkeypatch, tmp_path / "status", b"Groups:" + b" 1234567890" * 65536 + b"\n" + FIGURES)
    assert procfs.status(os.getpid())[1:] == (304 << 10, 7)


@pytest.mark.parametrize("text", [b"", b"Name: python\n", FIGURES.replace(b"VmHWM", b"Other")])
def test_a_living_process_that_cannot_be_measured_is_an_error(tmp_path, monkeypatch, text):
    showing(monkeypatch, tmp_path / "status", text)
    with pytest.raises(OSError, match="does not show"):
        procfs.status(os.getpid())
