def command() -> None:
    """Try each of the sandbox's protections on this machine, and list its toolchains."""
    import platform

    from arena.errors import ArenaError
    from arena.sandbox.doctor import examine
    from arena.sandbox.grants import on_path
    from arena.sandbox.supervisor import supervise
    from arena.sandbox.support import landlock_abi
    from arena.sandbox.toolchains import TOOLCHAINS
    from arena.text import counted, printable

    abi = landlock_abi()
    print(f"Linux {platform.release()} on {platform.machine()}: Landlock ABI {abi}, seccomp, rlimits\n")
    failed = 0
    with supervise(sandboxed=True) as supervisor:
        for protection, holds, remark in examine(supervisor):
            failed += not holds
            why = f": {printable(remark)}" if remark and not holds else ""
            print(f"{'ok' if holds else 'FAILED':8}{protection}{why}", flush=True)
    print("\nToolchains, for bots' `build` and `command`:")
    for name, tools in TOOLCHAINS.items():
        found = [path for path in map(on_path, tools) if path]
        print(f"  {name:12}{printable(' '.join(found)) or 'not found'}")
    if failed:
        raise ArenaError(f"{counted(failed, 'check')} failed. Don't run strangers' bots on this machine.")
    print("\nThe sandbox works here.")
