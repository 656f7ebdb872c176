"""The verdict of a check: as text, JSON and JUnit XML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..reporting.text.blocks import Block, Heading, show
from ..reporting.text.changes import comparison_blocks, comparison_record, conclusion, sensitivity
from ..reporting.text.escaping import one_line
from ..reporting.text.money import usage
from ..reporting.text.notes import cautions, common_cautions, findings
from ..reporting.text.terminal import to_terminal
from ..scoring.comparison import Comparison
from ..scoring.measures import score
from ..scoring.scorecard import Scorecard
from ..study.design import titled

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
    detectable: Mapping[str, float | None] = field(default_factory=dict)
    interrupted: bool = False
    began_run: bool = False
    """The run is new, and not resumed."""
    endpoint: str | None = None
    name: str | None = None
    """What to call it, where the model's name is not enough."""
    condition: str | None = None
    news: bool = True
    """It differs from the last check of this model, in its status or the model's version."""

    @property
    def label(self) -> str:
        return titled(self.name or self.model, self.condition)

    @property
    def judged(self) -> bool:
        return EXIT_CODES[self.status] <= 1

    @property
    def accuracies(self) -> dict[str, float]:
        return self.card.accuracies if self.card and self.judged else {}


def worst_first(results: Sequence[CheckResult]) -> list[CheckResult]:
    """Failures, new baselines and passes. Within each, news comes before what is as it was."""
    order = sorted(EXIT_CODES, key=lambda status: status == "pass")
    return sorted(results, key=lambda result: (order.index(result.status), not result.news))


def worst(results: Sequence[CheckResult]) -> str:
    return min((result.status for result in results), key=list(EXIT_CODES).index)


def check_blocks(results: Sequence[CheckResult]) -> list[Block]:
    """A pass takes a few lines. Anything else is shown in full, and first."""
    blocks: list[Block] = []
    common = common_cautions([result.card for result in results if result.card])
    for result in worst_first(results):
        blocks.append(Heading(f"{result.label}: {result.message}"))
        if not (card := result.card):
            continue
        scores = score(card.verdicts)
        if result.judged:
            blocks.append(" ".join(filter(None, [_accuracies(result), usage(card.spending)])))
            blocks += findings(card, scores, brief=True)
            if result.comparison and result.status != "pass":
                blocks += comparison_blocks(result.comparison)
            else:
                blocks.append(sensitivity(result.detectable))
        # The message has said that the run stopped early, if it did.
        blocks += [note for note in cautions(card, scores) if note not in (card.run.ended_early, *common)]
    return [*blocks, "", *common] if common else blocks


def _accuracies(result: CheckResult) -> str:
    before = result.comparison.old.accuracies if result.comparison else {}
    shares = [
        f"{name} accuracy {show(share)}%" + (f" (baseline {show(before[name])}%)" if name in before else "")
        for name, share in result.accuracies.items()
    ]
    return f"{', '.join(shares).capitalize()}."


def check_record(result: CheckResult) -> dict[str, Any]:
    card = result.card
    return {
        "model": result.model,
        "name": result.name,
        "condition": result.condition,
        "endpoint": result.endpoint,
        "status": result.status,
        "exit_code": EXIT_CODES[result.status],
        "message": result.message,
        "run": card and str(card.run.folder),
        "model_versions": list(card.versions) if card else [],
        "simple_accuracy": result.accuracies.get("simple"),
        "explained_accuracy": result.accuracies.get("explained"),
        "stopped_early": bool(card and card.run.ended_early),
        "detectable_drop": dict(result.detectable),
        "comparison": result.comparison and comparison_record(result.comparison),
    }


def to_junit(results: Sequence[CheckResult]) -> str:
    suites = Element("testsuites", name="syllobench")
    for result in results:
        suite = SubElement(suites, "testsuite", name=one_line(result.label))
        cases = {"run is complete": None if result.judged else ("error", result.message)}
        if result.comparison and result.status != "baseline":
            for change in result.comparison.changes:
                failure = ("failure", conclusion(result.comparison)) if change.regressed else None
                cases[f"{change.accuracy} accuracy holds"] = failure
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
