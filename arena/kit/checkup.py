"""A check as its author reads it: a line for each stage, and a fault with the way to see it again."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill, shorten

from google.protobuf.json_format import MessageToJson

from arena.config.league_file import League
from arena.errors import ArenaError
from arena.intake.entry_point import SCRIPT
from arena.intake.snapshot import snapshot
from arena.kit.check import CheckFailed, Finding, check
from arena.kit.examiner import Faulted
from arena.league.preparing import ready
from arena.limits import BuildLimits
from arena.model.program import Program
from arena.model.settings import Settings
from arena.referee.explain import explain_fault
from arena.referee.failure import BotFailure
from arena.sandbox.grants import require_hidden
from arena.sdk import View
from arena.testing.notation import view_to_call, view_to_text
from arena.text import counted, printable, quoted

_WIDTH = 80


@dataclass(frozen=True)
class Checkup:
    name: str
    spec: str
    """The bot as the user typed it."""
    source: Path
    league: League | None
    sandboxed: bool

    @property
    def _settings(self) -> Settings:
        return self.league.settings if self.league else Settings("", builds=BuildLimits())

    @contextmanager
    def passed(self) -> Iterator[Program]:
        """Copy the bot, check the copy and print how it goes. Raises `ArenaError` if it fails."""
        if self.league and self.sandboxed:
            require_hidden(filter(None, [self.league.path, self.league.submissions]))
        with TemporaryDirectory(prefix="arena-check-") as folder:
            program = snapshot(self.source, Path(folder).resolve())
            self._check(program)
            yield program

    def _check(self, program: Program) -> None:
        name, warnings = printable(self.name), []

        def tell(stage: str, finding: Finding) -> None:
            _print_row(stage, finding.outcome, finding.text)
            if finding.advice:
                warnings.append(finding.advice)

        where = "in the sandbox" if self.sandboxed else "without the sandbox"
        terms = (
            f"the rules and limits of {printable(str(self.league.path))}" if self.league else "the defaults"
        )
        print(f"Checking {name} {where}, under {terms}.", flush=True)
        try:
            program = self._ready(program, tell)
            check(program, self._settings.rules, self._settings.limits, tell, sandboxed=self.sandboxed)
        except CheckFailed as failed:
            _print_row(
                failed.stage, "FAILED", failed.cause.label if isinstance(failed.cause, Faulted) else ""
            )
            print(f"\n{self._explained(failed, program)}\n", flush=True)
            raise ArenaError(f"{name} failed the check.") from None
        finally:
            for advice in warnings:
                print(fill(f"Warning: {advice}", _WIDTH, subsequent_indent="  "), file=sys.stderr)
        print(f"{name} passed" + (f", with {counted(len(warnings), 'warning')}." if warnings else "."))

    def _ready(self, program: Program, tell: Callable[[str, Finding], None]) -> Program:
        try:
            program = ready(program, self._settings, sandboxed=self.sandboxed)
        except BotFailure as failure:
            raise CheckFailed("packages" if "its packages" in failure.detail else "build", failure) from None
        if program.packages:
            tell("packages", Finding("ok", shorten(" ".join(program.packages), 200, placeholder=" ...")))
        if program.built:
            tell("build", Finding("ok", printable(shlex.join(program.build))[:200]))
        return program

    def _explained(self, failed: CheckFailed, program: Program) -> str:
        cause = failed.cause
        again = f"To see it again, run this. Its deals and positions are seeded.\n\n    {self._command()}"
        if isinstance(cause, Faulted):
            fault = cause.fault._replace(output=self._with_own_paths(cause.fault.output, program))
            view = self._view(cause, program)
            return f"{explain_fault(self.name, fault, cause.match)}\n\n{again}\n\n{view}"
        lines = [f"{printable(self.name)} {printable(cause.detail)}. [{cause.kind}]"]
        if output := self._with_own_paths(cause.output, program).rstrip():
            lines += ["  it wrote:", quoted(output, "    ")]
        unbuilt = failed.stage == "handshake" and cause.kind == "crash" and not _is_python(program)
        if unbuilt and not program.build and (program.folder / "README.md").is_file():
            lines += ["", "Its bot.yaml has no `build`. See its README.md for the build step."]
        return "\n".join([*lines, "", again])

    def _command(self) -> str:
        words = ["arena", "check", self.spec]
        words += ["--league", str(self.league.path)] if self.league else []
        return printable(shlex.join(words + ["--no-sandbox"] * (not self.sandboxed)))

    def _view(self, faulted: Faulted, program: Program) -> str:
        view, comment = View(faulted.decision, self._settings.rules), "Here rounds count from 0."
        if not _is_python(program):
            decision = MessageToJson(
                faulted.decision,
                indent=None,
                use_integers_for_enums=True,
                always_print_fields_with_no_presence=True,
            )
            text = f"# {comment}\n{view_to_text(view)}"
            return f"The whole view was:\n\n{text}\n\nThat Decision, as JSON:\n\n{decision}"
        return (
            f"Or pass this view to the bot's {'exchange' if view.in_exchange else 'play'}(), "
            "in a test or a debugger:\n\n"
            f"from arena.testing import view_from_text\nview = {view_to_call(view, comment)}"
        )

    def _with_own_paths(self, output: str, program: Program) -> str:
        """A traceback names the files of the copy, which is about to be removed."""
        if self.source.is_file() and self.source.suffix.lower() == ".py":
            return output.replace(str(program.folder / SCRIPT), self.source.name)
        return output.replace(f"{program.home}{os.sep}", "")


def _is_python(program: Program) -> bool:
    return program.command[0] in ("python", "python3")


def _print_row(stage: str, outcome: str, text: str) -> None:
    print(f"  {stage:<12} {outcome:<8} {text}".rstrip(), flush=True)
