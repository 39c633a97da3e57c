def command() -> None:
    """Try each of the sandbox's protections on this machine."""
    import platform

    from arena.errors import ArenaError
    from arena.sandbox.doctor import examine
    from arena.sandbox.supervisor import supervise
    from arena.sandbox.support import landlock_abi
    from arena.text import counted, printable

    abi = landlock_abi()
    print(f"Linux {platform.release()} on {platform.machine()}: Landlock ABI {abi}, seccomp, rlimits\n")
    failed = 0
    with supervise(sandboxed=True) as supervisor:
        for protection, holds, remark in examine(supervisor):
            failed += not holds
            why = f": {printable(remark)}" if remark and not holds else ""
            print(f"{'ok' if holds else 'FAILED':8}{protection}{why}", flush=True)
    if failed:
        raise ArenaError(f"{counted(failed, 'check')} failed. Don't run strangers' bots on this machine.")
    print("\nThe sandbox works here.")
