import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import typer

from ..errors import UsageError
from ..regression.alerts import check_blocks
from ..regression.check import ENOUGH_ITEMS, check_models, deliver_failure
from ..regression.result import EXIT_CODES, worst
from ..study.design import Study
from ..study.settings import CHECK_SETTINGS
from .command import Strict
from .output import INCOMPLETE, complain, emit, emit_blocks, notice
from .parameters import DryRun, TableOrJson, with_study
from .preview import preview
from .signals import Watcher


@with_study(*CHECK_SETTINGS)
def check(study: Study, dry_run: DryRun = False, format: TableOrJson = "table") -> None:
    """The cron job: run, compare with the baseline, exit.

    The first call records a baseline. Exit 0: no regression. 1: a real drop, or a score below a floor.
    2: bad settings, or no baseline to compare with. 3: no verdict, as after an outage.
    Without --suite, --repeats or --limit, it repeats the forms until there are 1,024 items.
    """
    study = study.without_horizons()
    if dry_run:
        preview(study, ENOUGH_ITEMS)
        return
    results = asyncio.run(check_models(study, Watcher(len(study.arms))))
    code = EXIT_CODES[worst(results)]
    try:
        if format == "json":
            emit([json.dumps([result.record() for result in results]) + "\n"])
        elif judged := [result for result in results if result.judged]:
            emit_blocks(check_blocks(judged))
    except OSError as error:
        notice(f"Cannot print the verdict: {error.strerror}.")
        code = code or INCOMPLETE
    for result in results:
        if not result.judged:
            (complain if result.status == "error" else notice)(f"{result.label}: {result.message}")
    raise typer.Exit(code)


class CheckCommand(Strict):
    """Whatever stops a check, even a mistyped option, replaces yesterday's JUnit file and summary."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parser = self.make_parser(ctx)
        parser.ignore_unknown_options = True
        self._given: dict[str, Any] = {}
        with suppress(Exception):  # The same mistake is reported below.
            self._given = parser.parse_args(list(args))[0]
        # The parser's own message can quote a secret, and these destinations get published.
        with self._failure_delivered(UsageError("The command line is not valid. The job's log says why.")):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with self._failure_delivered():
            return super().invoke(ctx)

    @contextmanager
    def _failure_delivered(self, instead: Exception | None = None) -> Iterator[None]:
        try:
            yield
        except typer.Exit:
            raise
        except (Exception, KeyboardInterrupt) as error:
            if self._given.get("dry_run"):
                raise
            config = self._given.get("config")
            result = deliver_failure(instead or error, self._given, Path(config) if config else None)
            if isinstance(error, OSError) and result.status == "incomplete":
                notice(result.message)
                raise typer.Exit(INCOMPLETE) from None
            raise
