"""The command line: a thin layer over the jobs, with a file for each command."""

import atexit
import gc
import logging
import sys
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from ..errors import UsageError
from ..logic import TooHard
from ..version import __version__
from .command import Strict
from .output import BAD_USAGE, INCOMPLETE, Notices, complain

COMMANDS = {
    "run": "Ask a model, verify its replies and print the scores.",
    "report": "Show stored runs as tables, exports, figures or a page.",
    "show": "Print one item with its reply and its verdict.",
    "compare": "Test whether runs, conditions, surfaces or models differ.",
    "check": "Run, compare with a baseline and exit: the cron job.",
    "history": "List past checks, night by night.",
    "horizon": "Find the size of problem that a model explains half the time.",
    "items": "Print the prompts, for another runner or for training.",
    "score": "Import another runner's replies as a run.",
    "verify": "Decide statements typed by hand, and show why.",
    "euler": "Train and test the source paper's image network.",
}
# Plain help: drawing it with Rich would double the time that --help takes.
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False}


class _Commands(TyperGroup):
    """Imports a command's file only when it is called, so no command waits for another's libraries."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # For "Did you mean".
            return None
        module, one = import_module(f".{cmd_name}", __name__), typer.Typer(add_completion=False, **_PLAIN)
        if isinstance(job := getattr(module, cmd_name), typer.Typer):
            one.add_typer(job, name=cmd_name)
            return get_command(one).commands[cmd_name]  # type: ignore[attr-defined]
        one.command(cls=getattr(module, "CheckCommand", Strict))(job)
        return get_command(one)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}, **_PLAIN
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"syllobench {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Benchmark language models on syllogisms, and check their explanations with logic.

    Try: syllobench run --model builtin/copy

    Exit codes: 0 fine, 1 regression, 2 bad usage or input, 3 incomplete run.
    """


def main(arguments: list[str] | None = None) -> None:
    # Items and verdicts live to the end, so the collector need not walk them again and again, nor at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logger, notices = logging.getLogger("syllobench"), Notices()
    logger.addHandler(notices)
    try:
        app(arguments, prog_name="syllobench")
    except (UsageError, TooHard) as error:
        complain(str(error))
        sys.exit(BAD_USAGE)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        sys.exit(BAD_USAGE)
    except SystemExit as stop:
        sys.exit(INCOMPLETE if stop.code == 130 else stop.code)
    except Exception:
        # Python's own exit code for a crash is 1, which cron would read as a regression.
        traceback.print_exc()
        sys.exit(INCOMPLETE)
    finally:
        logger.removeHandler(notices)
