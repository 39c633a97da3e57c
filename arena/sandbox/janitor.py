"""Cleans up after a supervisor, however that ends.

It runs as `python -I -S janitor.py FOLDER`, in a session of its own. Each line of its input is the id
of a process group that has started, or the negative of one that has ended. When the input closes, it
kills the groups that are left and removes the folder.
"""

import os
import sys
import time

_SIGKILL = 9  # the signal module takes longer to import than all the rest


def remove_tree(root: str) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and any permissions: it lifts folders to the top."""
    pending, lifted = [root], os.urandom(8).hex()
    count = 0
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                count += 1
                pending.append(os.path.join(root, f"{lifted}{count}"))
                os.chmod(entry.path, 0o700)
                os.rename(entry.path, pending[-1])
            else:
                os.unlink(entry.path)
        if folder != root:
            os.rmdir(folder)
    os.rmdir(root)


def main() -> None:
    groups = set()
    for line in sys.stdin.buffer:
        group = int(line)
        if group > 0:
            groups.add(group)
        else:
            groups.discard(-group)
    for group in groups:
        try:
            os.killpg(group, _SIGKILL)
        except OSError:
            continue
    for _ in range(50):  # a dying bot may still add a file
        try:
            return remove_tree(sys.argv[1])
        except OSError:
            time.sleep(0.02)
    return None


if __name__ == "__main__":
    main()
