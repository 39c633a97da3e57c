"""Folders and zips as entrants hand them in."""

import stat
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
