"""The scores of any group of verdicts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from ..subjects.heuristics import HEURISTICS
from .judge import OUTCOMES, Outcome, Verdict
from .scorecard import Scorecard
from .statistics import Estimate, average, clustered, difference, proportion
from .truth import heuristic_decisions


class Scores(NamedTuple):
    items: int
    counts: dict[Outcome, int]
    simple: Estimate | None
    explained: Estimate | None
    gap: Estimate | None
    """Right decisions with wrong explanations: simple less explained."""
    hard: Estimate | None
    balanced: Estimate | None
    diagram: Estimate | None

    def bounds(self, measure: str) -> tuple[float, float]:
        """`simple` or `explained` accuracy if every missing reply were wrong, and if every one were right."""
        right = self.counts["right_explained"] + (
            self.counts["right_unexplained"] if measure == "simple" else 0
        )
        return right / self.items, (right + self.counts["missing"]) / self.items


def score(verdicts: Sequence[Verdict]) -> Scores:
    counts = Counter([verdict.outcome for verdict in verdicts])
    answered = [
        (verdict.item.form, verdict.decision_correct, verdict.explained, *verdict.truth)
        for verdict in verdicts
        if verdict.answered
    ]

    def share(observations: list[tuple[str, bool]]) -> Estimate | None:
        return proportion(clustered(observations))

    # A bare "unsatisfiable" would be half of a chain run's score.
    drawn = [] if verdicts[0].item.length else answered
    return Scores(
        items=len(verdicts),
        counts={outcome: counts[outcome] for outcome in OUTCOMES},
        simple=share([(form, right) for form, right, *_ in answered]),
        explained=share([(form, explained) for form, _, explained, *_ in answered]),
        gap=share([(form, right and not explained) for form, right, explained, *_ in answered]),
        hard=share([(form, explained) for form, _, explained, _, hard in answered if hard]),
        balanced=average(
            share([(form, right) for form, right, _, satisfiable, _ in answered if satisfiable]),
            share([(form, right) for form, right, _, satisfiable, _ in answered if not satisfiable]),
        ),
        diagram=share([(form, explained if sat else right) for form, right, explained, sat, _ in drawn]),
    )


def fault_counts(verdicts: Sequence[Verdict]) -> list[tuple[str, int]]:
    """The commonest first."""
    return Counter(verdict.fault for verdict in verdicts if verdict.fault).most_common()


class Baselines(NamedTuple):
    """What no reasoning at all scores on the same items."""

    constant: float
    """Simple accuracy of always giving the commoner answer, with no explanation."""
    copy_simple: float
    copy_explained: float


def baselines(verdicts: Sequence[Verdict]) -> Baselines:
    satisfiable = sum([verdict.truth.satisfiable for verdict in verdicts])
    easy = sum([not verdict.truth.hard for verdict in verdicts])
    items = len(verdicts)
    return Baselines(max(satisfiable, items - satisfiable) / items, satisfiable / items, easy / items)


def consistency(verdicts: Sequence[Verdict]) -> Estimate | None:
    """How often a form gets one and the same decision on every surface that answered it."""
    asked: dict[tuple[str, int], list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.answered:
            asked[verdict.item.form, verdict.item.repeat].append(verdict)
    return proportion(
        clustered(
            (
                form,
                len({v.decision_correct for v in group}) == 1
                and all(v.outcome != "unreadable" for v in group),
            )
            for (form, _), group in asked.items()
            if len({verdict.item.surface for verdict in group}) > 1
        )
    )


def content_effect(verdicts: Sequence[Verdict]) -> Estimate | None:
    """Simple accuracy where belief points to the right answer, less that where it points to the wrong one."""
    pairs: dict[tuple[str, int], dict[bool, bool]] = defaultdict(dict)
    for verdict in verdicts:
        item = verdict.item
        if item.belief and verdict.answered:
            holds = verdict.truth.satisfiable != item.rules.task.negates_last
            pairs[item.form, item.repeat][holds == (item.belief == "believable")] = verdict.decision_correct
    changes = clustered(
        (form, pair[True] - pair[False]) for (form, _), pair in pairs.items() if len(pair) == 2
    )
    return difference(changes) if changes else None


def after_feedback(card: Scorecard, verdicts: Sequence[Verdict]) -> list[Estimate | None]:
    """Explained accuracy after each round. An item still waiting for its round is missing, not wrong."""
    mended, waiting = card.explained_in_round, card.agenda.awaiting_feedback
    return [
        proportion(
            clustered(
                (verdict.item.form, verdict.explained or mended.get(verdict.item.id, tries + 1) <= tries)
                for verdict in verdicts
                if verdict.answered and waiting.get(verdict.item.id, tries + 1) > tries
            )
        )
        for tries in range(1, card.manifest.sampling.feedback + 1)
    ]


class Resemblance(NamedTuple):
    heuristic: str
    model_errors: int
    heuristic_errors: int
    shared_errors: int
    correlation: float | None
    """Phi between the model erring and the heuristic erring. None if either always or never does."""


def resemblances(verdicts: Sequence[Verdict]) -> list[Resemblance]:
    """How a model's wrong decisions line up with each heuristic's, closest first."""
    read = [verdict for verdict in verdicts if verdict.outcome not in ("missing", "unreadable")]
    decisions = [heuristic_decisions(verdict.item) for verdict in read]
    count, wrong = len(read), sum(not verdict.decision_correct for verdict in read)
    found = []
    for name in HEURISTICS:
        misled = [
            v for v, decided in zip(read, decisions, strict=True) if decided[name] != v.truth.satisfiable
        ]
        shared = sum(not verdict.decision_correct for verdict in misled)
        scale = sqrt(wrong * (count - wrong) * len(misled) * (count - len(misled)))
        phi = (count * shared - wrong * len(misled)) / scale if scale else None
        found.append(Resemblance(name, wrong, len(misled), shared, phi))
    return sorted(found, key=lambda one: 2 if one.correlation is None else -one.correlation)
