"""Reads the command line, and turns errors into messages and exit statuses."""

import argparse
import importlib
import io
import signal
import sys
from typing import NoReturn

from workbook.base.errors import INTERRUPTED, PASSED, SetupError, UsageError, WorkbookError
from workbook.base.paths import IS_WORKING_COPY, command_line
from workbook.base.version import version
from workbook.terminal.console import out, print_diagnostics, print_json
from workbook.terminal.nvcc_advice import with_advice
from workbook.tools import nvcc_flags, programs

# Each is a module of workbook.commands with a docstring, add_arguments(parser) and main(arguments).
COMMANDS = (
    "status",
    "check",
    "run",
    "profile",
    "bench",
    "show",
    "hint",
    "debrief",
    "watch",
    "reset",
    "update",
    "doctor",
    "submit",
    "grade",
    "handout",
    "gradescope",
    "own",
    "new",
    "mutate",
    "init",
    "test",
)
TAKES_NVCC_FLAGS = ("run", "profile", "show")
TAKES_PROGRAM_ARGUMENTS = (*TAKES_NVCC_FLAGS, "test")
# These use a student's own files, unless they are given others.
USE_OWN_FILES = (
    *("status", "check", "run", "profile", "show", "bench"),
    *("hint", "debrief", "watch", "reset", "update", "submit", "new", "test"),
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")


def parse(words: list[str]) -> argparse.Namespace:
    parser = Parser(prog="workbook", description="CUDA matrix-multiplication labs.")
    parser.add_argument("--version", action="store_true", help="say which workbook this is")
    _add_backend_option(parser)
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    asks_for_help = any(word.startswith(("-h", "--h")) for word in words)
    for name in COMMANDS:
        if name not in (*words, "status") and not asks_for_help:
            commands.add_parser(name)  # It cannot be chosen, and its imports would slow the start.
            continue
        module = importlib.import_module(f"workbook.commands.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(main=module.main)
        module.add_arguments(command)
        _add_backend_option(command)

    own, passed_on = _split(words)
    flags = nvcc_flags.NO_FLAGS
    if next((word for word in own if word in COMMANDS), None) in TAKES_NVCC_FLAGS:
        flags, own = nvcc_flags.take(own)
    arguments, unknown = parser.parse_known_args(own)
    if unknown:
        advice = nvcc_flags.advice(unknown[0]) if arguments.command in TAKES_NVCC_FLAGS else ""
        complain = commands.choices.get(arguments.command, parser).error
        complain(f"unknown: {' '.join(unknown)}{advice}")
    if arguments.command is None:
        arguments = parser.parse_args([*own, "status"])
    if passed_on and arguments.command not in TAKES_PROGRAM_ARGUMENTS:
        raise UsageError(f"{arguments.command} takes nothing after --")
    arguments.passed_on, arguments.nvcc_flags = passed_on, flags
    arguments.backend = getattr(arguments, "backend", None)
    return arguments


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """The command's own words, and those after --, which are another program's."""
    place = words.index("--") if "--" in words else len(words)
    return words[:place], words[place + 1 :]


def _add_backend_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=("cpu", "gpu"), default=argparse.SUPPRESS, help="use this one alone"
    )


def main() -> int:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # As under nohup.
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a name that the terminal lacks.
    words = sys.argv[1:]
    try:
        arguments = parse(words)
        if arguments.version:
            out.print(f"workbook {version()}")
            return PASSED
        _require_working_copy(arguments)
        return int(arguments.main(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        return _report(SetupError(str(error)), words)
    except WorkbookError as error:
        return _report(error, words)


def _require_working_copy(arguments: argparse.Namespace) -> None:
    """Refuses what makes no sense in the installed package's own tree."""
    if IS_WORKING_COPY or arguments.command not in USE_OWN_FILES:
        return
    given = vars(arguments)
    if given.get("solution") or given.get("folder"):
        return
    if "targets" in given and programs.select(arguments.targets, solution=False).lab is None:
        return
    raise UsageError(
        "this folder is in no working copy of the workbook. "
        f"Go to yours, or make one with: {command_line('init', 'DIR')}"
    )


def _report(error: WorkbookError, words: list[str]) -> int:
    print_diagnostics(with_advice(f"error: {error}"))
    if "--json" in _split(words)[0]:
        print_json({"format": 1, "error": str(error), "exit_status": error.status})
    return error.status
