"""The command line: a thin layer over the jobs. Heavy imports wait until a command needs them."""

import gc
import logging
import sys
import traceback
from typing import Annotated

import typer

from ..errors import UsageError
from ..logic import TooHard
from ..version import __version__
from . import check, compare, euler, history, horizon, items, report, run, score, show, verify
from .output import BAD_USAGE, INCOMPLETE, Notices, complain
from .parameters import Strict

# Plain help: drawing it with Rich would double the time that --help takes.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    horizon.horizon,
    report.report,
    show.show,
    compare.compare,
    check.check,
    history.history,
    items.items,
    score.score,
    verify.verify,
):
    app.command(cls=check.CheckCommand if command is check.check else Strict)(command)
app.add_typer(euler.app, name="euler")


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
    # Items and verdicts live to the end, so the collector need not walk them again and again.
    gc.set_threshold(50_000)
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
