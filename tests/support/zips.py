"""Folders and zips as entrants hand them in."""

import io
import json
import stat
import tarfile
import zipfile

LINK = stat.S_IFLNK | 0o777


def write_tree(folder, files):
    """`files` maps each relative path to its text."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def write_zip(path, files, modes=None, method=zipfile.ZIP_DEFLATED):
    """An entry that is not in `modes` has no Unix mode, as when Windows makes the zip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (modes or {}).get(name, 0) << 16 | 0x20
            packed.writestr(member, content, method)
    return path


def write_tar(path, files):
    """It is compressed as its name says."""
    method = {".gz": "gz", ".tgz": "gz", ".bz2": "bz2", ".xz": "xz"}.get(path.suffix.lower(), "")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, f"w:{method}") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            packed.addfile(member, io.BytesIO(text.encode()))
    return path


def bot_source(top="", play="return view.legal[-1]"):
    return (
        f"from arena.sdk import Bot, serve\n{top}\n\n"
        f"class Mine(Bot):\n    def play(self, view):\n        {play}\n\n"
        "if __name__ == '__main__':\n    serve(Mine)\n"
    )


def notebook(*sources):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": source.splitlines(keepends=True)} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
