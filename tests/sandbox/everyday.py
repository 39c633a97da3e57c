"""What ordinary programs do with the standard library and NumPy. It prints the name of each that fails."""

import os
import sys
import tempfile
import traceback

TMP = tempfile.gettempdir()

DEEDS = {
    "deep recursion": """
        import functools
        sys.setrecursionlimit(20000)
        depth = functools.cache(lambda n: n and depth(n - 1) + 1)
        depth(6000 if sys.version_info < (3, 12) else 300)  # later Pythons limit the C stack themselves
    """,
    "more stack": """
        import resource, threading
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 28, resource.getrlimit(resource.RLIMIT_STACK)[1]))
        threading.stack_size(1 << 29)
        threading.Thread(target=int).start()
        threading.stack_size(0)
    """,
    "who and where": """
        import getpass, locale, pathlib, platform, socket, sysconfig, uuid
        getpass.getuser(), pathlib.Path.home(), platform.platform(), platform.freedesktop_os_release()
        socket.gethostname(), uuid.uuid1(), locale.setlocale(locale.LC_ALL, ""), sysconfig.get_paths()
        os.cpu_count(), os.getloadavg(), os.times(), os.listdir("/proc/self/fd")
    """,
    "mimetypes": "import mimetypes; assert mimetypes.guess_type('a.json')[0] == 'application/json'",
    "copies": """
        import shutil
        shutil.copy(__file__, TMP)
        assert os.stat(shutil.copy2(__file__, f"{TMP}/again")).st_mtime == os.stat(__file__).st_mtime
        shutil.move(shutil.copytree(".", f"{TMP}/tree"), f"{TMP}/moved")
        shutil.rmtree(f"{TMP}/moved")
    """,
    "modes, times and lengths": """
        import pathlib
        path = pathlib.Path(TMP, "note")
        path.touch(), path.touch(), path.chmod(0o600), os.truncate(path, 5), os.utime(path, (1, 2))
        assert (path.stat().st_mode & 0o777, path.stat().st_size, path.stat().st_mtime) == (0o600, 5, 2)
        with path.open("r+") as file:
            os.posix_fallocate(file.fileno(), 0, 9)
            os.fchmod(file.fileno(), 0o640), os.utime(file.fileno(), (3, 4))
        os.chmod("note", 0o644, dir_fd=os.open(TMP, os.O_RDONLY)), os.chown(path, os.getuid(), -1)
        assert (path.stat().st_mode & 0o777, path.stat().st_size, path.stat().st_mtime) == (0o644, 9, 4)
    """,
    "archives": """
        import shutil
        for form in ("zip", "gztar"):
            shutil.unpack_archive(shutil.make_archive(f"{TMP}/packed", form, "."), f"{TMP}/{form}")
    """,
    "databases": """
        import shelve, sqlite3
        one, other = (sqlite3.connect(f"{TMP}/notes.db") for _ in range(2))
        one.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (x); INSERT INTO t VALUES (7); VACUUM")
        assert other.execute("SELECT x FROM t").fetchall() == [(7,)]
        with shelve.open(f"{TMP}/shelf") as shelf:
            shelf["a"] = 1
    """,
    "logs": """
        import logging.handlers
        logging.handlers.RotatingFileHandler(f"{TMP}/log", backupCount=1).doRollover()
        open("/dev/stderr", "w").close(), open(os.devnull, "w").close()
    """,
    "threads and loops": """
        import asyncio, concurrent.futures
        asyncio.run(asyncio.to_thread(int))
        with concurrent.futures.ThreadPoolExecutor() as pool:
            list(pool.map(str, range(99)))
    """,
    "its own signals": """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.001), signal.raise_signal(signal.SIGALRM)
    """,
    "modesty": "os.nice(5), os.sched_setaffinity(0, os.sched_getaffinity(0)), os.sched_yield()",
    "profiling": "import cProfile; cProfile.run('1', f'{TMP}/profile')",
    "secrets": "import secrets, ssl; ssl.create_default_context(), secrets.token_hex()",
    "compiling": "import py_compile; py_compile.compile(__file__, f'{TMP}/a.pyc', doraise=True)",
    "reserved arrays": "import numpy; table = numpy.zeros(2 * 10**8); table[:: 10**5] = 1",
    "mapped arrays": """
        import numpy
        mapped = numpy.lib.format.open_memmap(f"{TMP}/a.npy", "w+", float, (999,))
        mapped.flush(), numpy.load(f"{TMP}/a.npy", mmap_mode="r").sum(), numpy.linalg.svd(numpy.eye(9))
    """,
}

if __name__ == "__main__":
    for name, code in DEEDS.items():
        try:
            exec(
                f"if True:\n        {code.strip()}", {"os": os, "sys": sys, "TMP": TMP, "__file__": __file__}
            )
        except Exception:
            print(name, traceback.format_exc())
    print("done")
