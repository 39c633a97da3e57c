"""The compilers and build tools on the host's PATH, and what a build must read to use them."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from arena.sandbox import grants
from arena.sandbox.profiles import BUILD, Profile

TOOLCHAINS = {
    "C": ("cc", "gcc", "clang"),
    "C++": ("c++", "g++", "clang++"),
    "Go": ("go",),
    "Rust": ("cargo", "rustc"),
    "Java": ("javac", "java", "jar", "mvn"),
    "Node": ("node", "npm"),
    "Make": ("make",),
    "CMake": ("cmake",),
    "Ninja": ("ninja",),
    "pkg-config": ("pkg-config",),
    "Protobuf": ("protoc", "grpc_cpp_plugin"),
}
TOOLS = frozenset(tool for tools in TOOLCHAINS.values() for tool in tools)

_ROOT_QUESTIONS: dict[str, tuple[str, ...]] = {"go": ("go", "env", "GOROOT")} | dict.fromkeys(
    ("cargo", "rustc"), ("rustc", "--print", "sysroot")
)
_SYSTEM = "/usr/include /usr/local/include /usr/src /etc/ld.so.conf /etc/ld.so.conf.d /etc/maven/m2.conf"
_PARTS = ("bin", "boot", "conf", "include", "lib", "lib64", "libexec")
_ENVIRONMENT = {
    # So that a tool says at once what it would have to download.
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    # By default they run a job for each core, and a large machine would take a build past its limits.
    "GOMAXPROCS": "2",
    "CARGO_BUILD_JOBS": "2",
}


def build_profile(links: Path) -> Profile:
    """Makes the folder `links`, with a link to each tool: it is the front of the build's PATH."""
    links.mkdir()
    readable = [links, *map(Path, _SYSTEM.split()), *Path("/etc/maven").glob("logging")]
    roots = {question: _root(*question) for question in set(_ROOT_QUESTIONS.values())}
    for tool in sorted(TOOLS):
        root = roots.get(_ROOT_QUESTIONS.get(tool, ()))
        if root and (root / "bin" / tool).is_file():  # on PATH may be only a proxy, such as rustup's
            (links / tool).symlink_to(root / "bin" / tool)
            readable.append(root)
        elif (found := grants.on_path(tool)) and (parts := _parts(Path(found).resolve())):
            (links / tool).symlink_to(found)
            readable += parts
    return replace(BUILD, readable=tuple(readable), environment=_ENVIRONMENT | {"PATH": str(links)})


def _root(tool: str, *question: str) -> Path | None:
    """The host's own tool is asked, far from any submission."""
    if not (found := grants.on_path(tool)):
        return None
    try:
        done = subprocess.run([found, *question], cwd="/", capture_output=True, timeout=60, check=True)
    except subprocess.SubprocessError:
        return None
    root = Path(os.fsdecode(done.stdout.strip()))
    is_its_own = any((root / mark).is_dir() for mark in ("pkg/tool", "lib/rustlib")) and not any(
        (root / mark).is_dir() for mark in ("local", "include", "conda-meta")
    )
    return root if root.is_absolute() and is_its_own else None


def _parts(program: Path) -> list[Path]:
    """Nothing for a version manager's shim, which could not run without the user's files."""
    if program.parent.name == "shims":
        return []
    parts = [program]
    if program.parent.name == "bin" and program.parents[1] != Path.home().resolve():
        parts += [program.parents[1] / part for part in _PARTS]
        parts += program.parents[1].glob("share/cmake*")
    if conda := grants.conda_prefix(program):
        parts += [*(conda / part for part in (*_PARTS, "share")), *conda.glob("*-linux-gnu")]
    return parts
