"""The scores of any group of verdicts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from ..intake.beliefs import belief_helps
from ..items.surfaces import OWN
from ..tasks import Baseline, Measure
from .judge import OUTCOMES, Outcome, Verdict
from .scorecard import Scorecard
from .statistics import Estimate, average, clustered, contrast, difference, proportion


class Scores(NamedTuple):
    items: int
    counts: dict[Outcome, int]
    simple: Estimate | None
    explained: Estimate | None
    gap: Estimate | None
    """Right decisions with wrong explanations: simple less explained."""
    hard: Estimate | None
    balanced: Estimate | None

    def bounds(self, measure: str) -> tuple[float, float]:
        """`simple` or `explained` accuracy if every missing reply were wrong, and if every one were right."""
        right = self.counts["right_explained"] + (
            self.counts["right_unexplained"] if measure == "simple" else 0
        )
        return right / self.items, (right + self.counts["missing"]) / self.items


def score(verdicts: Sequence[Verdict]) -> Scores:
    counts = Counter([verdict.outcome for verdict in verdicts])
    answered = [verdict for verdict in verdicts if verdict.answered]
    clusters = [verdict.item.problem.cluster for verdict in answered]
    right = list(zip(clusters, [verdict.decision_correct for verdict in answered], strict=True))
    halves: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for verdict, observation in zip(answered, right, strict=True):
        halves[verdict.truth.group].append(observation)
    asked = list(zip(clusters, answered, strict=True)) if verdicts[0].item.rules.explained else []
    return Scores(
        items=len(verdicts),
        counts={outcome: counts[outcome] for outcome in OUTCOMES},
        simple=share(right),
        explained=share([(cluster, verdict.explained) for cluster, verdict in asked]),
        gap=share([(cluster, verdict.outcome == "right_unexplained") for cluster, verdict in asked]),
        hard=share([(cluster, verdict.explained) for cluster, verdict in asked if verdict.truth.hard]),
        balanced=average(*map(share, halves.values())) if len(halves) == 2 else None,
    )


def share(observations: Iterable[tuple[str, bool]]) -> Estimate | None:
    return proportion(clustered(observations))


def task_measures(verdicts: Sequence[Verdict]) -> list[tuple[Measure, Estimate | None]]:
    item, answered = verdicts[0].item, [verdict for verdict in verdicts if verdict.answered]
    return [(measure, share(measure.observe(answered))) for measure in item.task.measures(item.rules)]


def fault_counts(verdicts: Sequence[Verdict]) -> list[tuple[str, int]]:
    """The commonest first."""
    return Counter(verdict.fault for verdict in verdicts if verdict.fault).most_common()


def baselines(verdicts: Sequence[Verdict]) -> list[Baseline]:
    """What no reasoning at all scores on the same items."""
    item = verdicts[0].item
    return item.task.baselines(verdicts, item.rules)


def code_of(verdict: Verdict) -> str | None:
    """The decision, by a name that is the same on every surface."""
    return verdict.decision and verdict.item.task.code(verdict.problem, verdict.decision)


def decision_counts(verdicts: Sequence[Verdict]) -> dict[str, dict[str, int]]:
    """How often each form got each decision."""
    counts: dict[str, dict[str, int]] = {}
    for verdict in verdicts:
        item = verdict.item
        if item.form not in counts:
            choices = item.task.answer(item.rules).choices(item.problem)
            counts[item.form] = {item.task.code(item.problem, one): 0 for one in choices} | {"unreadable": 0}
        if verdict.answered:
            counts[item.form][code_of(verdict) or "unreadable"] += 1
    return counts


def consistency(verdicts: Sequence[Verdict]) -> Estimate | None:
    """How often a form gets one and the same decision on every surface that answered it."""
    asked: dict[Hashable, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.answered:
            asked[_on_any_surface(verdict)].append(verdict)
    return share(
        (group[0].problem.cluster, len(codes := set(map(code_of, group))) == 1 and None not in codes)
        for group in asked.values()
        if len({verdict.item.surface for verdict in group}) > 1
    )


def _on_any_surface(verdict: Verdict) -> tuple[str, int, object]:
    problem = verdict.item.problem
    return problem.form, verdict.item.repeat, problem.tags.get("sample")


def content_effect(verdicts: Sequence[Verdict]) -> Estimate | None:
    """Simple accuracy where belief points to the right answer, less that where it points to the wrong one."""
    pairs: dict[tuple[str, int, object], dict[bool, bool]] = defaultdict(dict)
    for verdict in verdicts:
        item = verdict.item
        if (belief := item.problem.tags.get("belief")) and verdict.answered and item.task.beliefs:
            agrees = item.task.beliefs.upholds(verdict.truth) == (belief == "believable")
            pairs[_on_any_surface(verdict)][agrees] = verdict.decision_correct
    changes = clustered(
        (form, pair[True] - pair[False]) for (form, *_), pair in pairs.items() if len(pair) == 2
    )
    return difference(changes) if changes else _unpaired_content_effect(verdicts)


def _unpaired_content_effect(verdicts: Sequence[Verdict]) -> Estimate | None:
    """A dataset asks each argument once, so its tags can only part its rows in two."""
    halves: dict[bool | None, list[tuple[str, bool]]] = {True: [], False: [], None: []}
    for verdict in verdicts:
        if (item := verdict.item).tags and verdict.answered and item.surface == OWN and item.task.beliefs:
            helps = belief_helps(item.tags, item.task.beliefs.upholds(verdict.truth))
            halves[helps].append((item.problem.cluster, verdict.decision_correct))
    return contrast(share(halves[True]), share(halves[False]))


def after_feedback(card: Scorecard, verdicts: Sequence[Verdict]) -> list[Estimate | None]:
    """Explained accuracy after each round. An item still waiting for its round is missing, not wrong."""
    mended, waiting = card.explained_in_round, card.agenda.awaiting_feedback
    return [
        proportion(
            clustered(
                (
                    verdict.problem.cluster,
                    verdict.explained or mended.get(verdict.item.id, tries + 1) <= tries,
                )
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
    read = [verdict for verdict in verdicts if verdict.claims]
    misleading = {
        form: {
            name: guess not in one.truth.decisions
            for name, guess in one.item.task.heuristics(one.problem).items()
        }
        for form, one in {verdict.item.form: verdict for verdict in read}.items()
    }
    marked = [(verdict, errs) for verdict in read if (errs := misleading[verdict.item.form])]
    count, wrong = len(marked), sum(not verdict.decision_correct for verdict, _ in marked)
    found = []
    for name in marked[0][1] if marked else ():
        misled = [verdict for verdict, errs in marked if errs[name]]
        shared = sum(not verdict.decision_correct for verdict in misled)
        scale = sqrt(wrong * (count - wrong) * len(misled) * (count - len(misled)))
        phi = (count * shared - wrong * len(misled)) / scale if scale else None
        found.append(Resemblance(name, wrong, len(misled), shared, phi))
    return sorted(found, key=lambda one: 2 if one.correlation is None else -one.correlation)
