"""The verdict of a check: as text, JSON and JUnit XML."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..reporting.records.changes import comparison_record
from ..reporting.records.groups import Group
from ..reporting.text.blocks import Block, Heading, Table, show
from ..reporting.text.changes import comparison_blocks, sensitivity
from ..reporting.text.escaping import one_line
from ..reporting.text.money import dollars, usage
from ..reporting.text.remarks import cautions, findings, said_once
from ..reporting.text.terminal import to_terminal
from ..runs.manifest import Manifest
from ..scoring.changes import Change
from ..scoring.comparison import Comparison, obstacle
from ..scoring.scorecard import Scorecard
from ..study.design import titled

# In order of precedence when several models are checked.
EXIT_CODES = {"regression": 1, "error": 2, "incomplete": 3, "busy": 3, "pass": 0, "baseline": 0}


class Runs(NamedTuple):
    """What one check asked: a run, or one for each part of a suite."""

    cards: Sequence[Scorecard]

    @property
    def folder(self) -> Path:
        folders = [card.run.folder for card in self.cards]
        if self.cards[0].manifest.suite:
            folders = [folder.parent for folder in folders]
        return Path(os.path.commonpath(folders))

    @property
    def accuracies(self) -> dict[str, float]:
        """Of a suite, the plain mean of its parts'."""
        return {
            name: fmean(card.accuracies[name] for card in self.cards) for name in self.cards[0].accuracies
        }

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(version for card in self.cards for version in card.versions))

    @property
    def cost(self) -> float | None:
        costs = [card.spending.cost for card in self.cards]
        return None if None in costs else sum(filter(None, costs))

    def obstacle(self) -> str | None:
        """Why there can be no verdict."""
        mixed = f"{self.folder} mixes model versions: {', '.join(self.versions)}."
        return next(filter(None, map(obstacle, self.cards)), mixed if len(self.versions) > 1 else None)

    def unfit(self) -> str | None:
        """Why they cannot be a baseline, even on request."""
        if any(card.run.ended_early for card in self.cards):
            return f"{self.folder} stopped early, so it lacks most of the items."
        if reason := self.obstacle():
            return reason
        if not any(self.accuracies.values()):
            return self.mostly_unreadable() or f"{self.folder} has no right answer, so nothing could fall."
        return None

    def mostly_unreadable(self) -> str | None:
        outcomes = [verdict.outcome for card in self.cards for verdict in card.verdicts]
        if 2 * (count := outcomes.count("unreadable")) <= len(outcomes):
            return None
        return f"{count} of the {len(outcomes)} replies are unreadable; see: syllobench report {self.folder}."


class Test(NamedTuple):
    group: str | None
    """A suite's part or variation. None is all the items."""
    change: Change
    fell: bool


class Floor(NamedTuple):
    accuracy: str
    value: float
    floor: float

    @property
    def broken(self) -> bool:
        return self.value < self.floor

    def __str__(self) -> str:
        where = "below" if self.broken else "not below"
        return f"{self.accuracy.capitalize()} accuracy {show(self.value)}% is {where} the floor of {show(self.floor)}%."


@dataclass(frozen=True)
class CheckResult:
    status: str
    message: str
    planned: Manifest | None = None
    """None if the command could not start."""
    new: Runs | None = None
    old: Runs | None = None
    comparison: Comparison | None = None
    """A suite has none but its `tests`."""
    tests: Sequence[Test] = ()
    floors: Sequence[Floor] = ()
    detectable: Mapping[str, float | None] = field(default_factory=dict)
    recorded: bool = False
    """The new runs are now the baseline."""
    news: bool = True
    """It differs from the last check of this model, in its status or the model's version."""

    @property
    def label(self) -> str:
        return titled(self.planned.label, self.planned.condition) if self.planned else "check"

    @property
    def whom(self) -> dict[str, Any]:
        fields = {"model": "model", "name": "name", "condition": "condition", "endpoint": "base_url"}
        return {key: getattr(self.planned, name, None) for key, name in fields.items()}

    @property
    def judged(self) -> bool:
        return EXIT_CODES[self.status] <= 1

    @property
    def accuracies(self) -> dict[str, float]:
        return self.new.accuracies if self.new and self.judged else {}

    @property
    def cards(self) -> Sequence[Scorecard]:
        return self.new.cards if self.new else ()


def worst_first(results: Sequence[CheckResult]) -> list[CheckResult]:
    """Failures, new baselines and passes. Within each, news comes before what is as it was."""
    order = sorted(EXIT_CODES, key=lambda status: status == "pass")
    return sorted(results, key=lambda result: (order.index(result.status), not result.news))


def worst(results: Sequence[CheckResult]) -> str:
    return min((result.status for result in results), key=list(EXIT_CODES).index)


def check_blocks(results: Sequence[CheckResult]) -> list[Block]:
    """A pass takes a few lines. Anything else is shown in full, and first."""
    blocks: list[Block] = []
    for result in worst_first(results):
        blocks.append(Heading(f"{result.label}: {result.message}"))
        if result.judged:
            blocks += _scores(result)
        if result.cards:
            notes = said_once(list(map(Group, result.cards)), cautions)
            blocks += [note for note in notes if note not in result.message]
    return blocks


def _scores(result: CheckResult) -> Iterator[Block]:
    card, *other_parts = result.cards
    if other_parts:
        spent = f" It cost {dollars(result.new.cost)}." if result.new and result.new.cost else ""
        yield f"{card.manifest.suite}. {_accuracies(result)}{spent}"
        rows = [
            (group or "all the items", change.accuracy, change.old, change.new, f"{change.p_drop:.2g}")
            for group, change, fell in result.tests
            if fell
        ]
        if rows:
            yield Table(("what fell", "accuracy", "old", "new", "p"), rows)
        return
    yield " ".join(filter(None, [_accuracies(result), usage(card.spending)]))
    yield from findings(Group(card))
    if result.comparison and result.status != "pass":
        yield from comparison_blocks(result.comparison)
    else:
        yield sensitivity(result.detectable)


def _accuracies(result: CheckResult) -> str:
    before = result.old.accuracies if result.old else {}
    shares = [
        f"{name} accuracy {show(share)}%" + (f" (baseline {show(before[name])}%)" if name in before else "")
        for name, share in result.accuracies.items()
    ]
    return f"{', '.join(shares).capitalize()}."


def check_record(result: CheckResult) -> dict[str, Any]:
    return {
        **result.whom,
        "suite": result.planned and result.planned.suite,
        "status": result.status,
        "exit_code": EXIT_CODES[result.status],
        "message": result.message,
        "run": result.new and str(result.new.folder),
        "model_versions": result.new.versions if result.new else [],
        "simple_accuracy": result.accuracies.get("simple"),
        "explained_accuracy": result.accuracies.get("explained"),
        "stopped_early": any(card.run.ended_early for card in result.cards),
        "fell": list(dict.fromkeys(test.group for test in result.tests if test.fell and test.group)),
        "detectable_drop": dict(result.detectable),
        "comparison": result.comparison and comparison_record(result.comparison),
    }


def to_junit(results: Sequence[CheckResult]) -> str:
    suites = Element("testsuites", name="syllobench")
    for result in results:
        suite = SubElement(suites, "testsuite", name=one_line(result.label))
        cases = {"run is complete": None if result.judged else ("error", result.message)}
        if not result.recorded:
            for accuracy in dict.fromkeys(test.change.accuracy for test in result.tests):
                fell = any(test.fell and test.change.accuracy == accuracy for test in result.tests)
                cases[f"{accuracy} accuracy holds"] = ("failure", result.message) if fell else None
        for floor in result.floors:
            cases[f"{floor.accuracy} accuracy floor"] = ("failure", str(floor)) if floor.broken else None
        for name, problem in cases.items():
            case = SubElement(suite, "testcase", classname=one_line(f"syllobench.{result.label}"), name=name)
            if problem:
                SubElement(case, problem[0], message=one_line(problem[1]))
        SubElement(suite, "system-out").text = to_terminal(check_blocks([result]))
    for element in (suites, *suites):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'
