"""The verdict of a check: as text, JSON, JUnit XML and a webhook's body."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..reporting.blocks import Block, Heading, show, to_terminal
from ..reporting.changes import comparison_blocks, comparison_record, conclusion, sensitivity
from ..reporting.escaping import one_line
from ..reporting.money import usage
from ..reporting.notes import cautions, findings
from ..scoring.comparison import Comparison, expected_sensitivity
from ..scoring.measures import score
from ..scoring.scorecard import Scorecard

# In order of precedence when several models are checked.
EXIT_CODES = {"regression": 1, "error": 2, "incomplete": 3, "busy": 3, "pass": 0, "baseline": 0}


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
    model: str
    status: str
    message: str
    card: Scorecard | None = None
    comparison: Comparison | None = None
    floors: Sequence[Floor] = ()
    interrupted: bool = False

    @property
    def judged(self) -> bool:
        return EXIT_CODES[self.status] <= 1

    @property
    def detectable(self) -> dict[str, float | None]:
        if self.comparison:
            return {change.accuracy: change.detectable for change in self.comparison.changes}
        return expected_sensitivity(self.card) if self.card and self.judged else {}


def worst(results: Sequence[CheckResult]) -> str:
    return min((result.status for result in results), key=list(EXIT_CODES).index)


def check_blocks(results: Sequence[CheckResult]) -> list[Block]:
    blocks: list[Block] = []
    for result in results:
        blocks.append(Heading(f"{result.model}: {result.message}"))
        if not result.card:
            continue
        scores = score(result.card.verdicts)
        if result.judged:
            blocks.append(
                f"Simple accuracy {show(scores.simple)}, explained accuracy {show(scores.explained)}."
            )
            blocks += [
                *findings(result.card, scores, brief=True),
                *filter(None, [usage(result.card.spending)]),
            ]
            blocks += (
                comparison_blocks(result.comparison)
                if result.comparison
                else [sensitivity(result.detectable)]
            )
        blocks += cautions(result.card, scores)
    return blocks


def check_record(result: CheckResult) -> dict[str, Any]:
    card = result.card if result.judged else None
    return {
        "model": result.model,
        "status": result.status,
        "exit_code": EXIT_CODES[result.status],
        "message": result.message,
        "run": result.card and str(result.card.run.folder),
        "model_versions": list(result.card.versions) if result.card else [],
        "simple_accuracy": card and card.accuracies["simple"],
        "explained_accuracy": card and card.accuracies["explained"],
        "detectable_drop": result.detectable,
        "comparison": result.comparison and comparison_record(result.comparison),
    }


def webhook_body(results: Sequence[CheckResult]) -> dict[str, Any]:
    """`text` is what chat services display. They give <, > and @ a meaning, as in <!channel>."""
    lines = [one_line(f"syllobench, {result.model}: {result.message}") for result in results]
    text = "\n".join(lines).translate(
        {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord("@"): "(at)"}
    )
    return {"text": text, "status": worst(results), "checks": list(map(check_record, results))}


def to_junit(results: Sequence[CheckResult]) -> str:
    suites = Element("testsuites", name="syllobench")
    for result in results:
        suite = SubElement(suites, "testsuite", name=one_line(result.model))
        cases = {"run is complete": None if result.judged else ("error", result.message)}
        if result.comparison and result.status != "baseline":
            for change in result.comparison.changes:
                failure = ("failure", conclusion(result.comparison)) if change.regressed else None
                cases[f"{change.accuracy} accuracy holds"] = failure
        for floor in result.floors:
            cases[f"{floor.accuracy} accuracy floor"] = ("failure", str(floor)) if floor.broken else None
        for name, problem in cases.items():
            case = SubElement(suite, "testcase", classname=one_line(f"syllobench.{result.model}"), name=name)
            if problem:
                SubElement(case, problem[0], message=one_line(problem[1]))
        SubElement(suite, "system-out").text = to_terminal(check_blocks([result]))
    for element in (suites, *suites):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'
