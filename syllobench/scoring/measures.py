"""The scores of any group of verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import comb, inf, prod, sqrt
from statistics import fmean
from typing import NamedTuple

from ..intake.stated_labels import belief_helps
from ..items.surfaces import OWN
from ..tasks import Baseline, Measure
from .judge import Outcome, Verdict
from .pairing import askings
from .scorecard import Scorecard
from .statistics import Cluster, Estimate, average, clustered, contrast, difference, proportion

_RIGHT: tuple[Outcome, ...] = ("right_explained", "right_unexplained")
UNCHANGED = ("plain", "again")
"""The variations that change nothing."""


class Scores(NamedTuple):
    simple: Estimate | None
    balanced: Estimate | None
    explained: Estimate | None = None
    gap: Estimate | None = None
    """Right decisions with wrong explanations: simple minus explained."""
    hard: Estimate | None = None


def score(verdicts: Sequence[Verdict]) -> Scores:
    """Of the items that have a reply."""
    answered = [verdict for verdict in verdicts if verdict.answered]
    simple = _share_of(answered, *_RIGHT)
    halves = defaultdict(list)
    for verdict in answered:
        halves[verdict.truth.group].append(verdict)
    balanced = average(*(_share_of(half, *_RIGHT) for half in halves.values())) if len(halves) == 2 else None
    if not verdicts[0].item.rules.explained:
        return Scores(simple, balanced)
    return Scores(
        simple,
        balanced,
        explained=_share_of(answered, "right_explained"),
        gap=_share_of(answered, "right_unexplained"),
        hard=_share_of([verdict for verdict in answered if verdict.truth.hard], "right_explained"),
    )


def _share_of(verdicts: Sequence[Verdict], *wanted: Outcome) -> Estimate | None:
    return share([(verdict.item.problem.cluster, verdict.outcome in wanted) for verdict in verdicts])


def share(observations: Iterable[tuple[str, bool]]) -> Estimate | None:
    return proportion(clustered(observations))


def task_measures(verdicts: Sequence[Verdict]) -> list[tuple[Measure, Estimate | None]]:
    item, answered = verdicts[0].item, [verdict for verdict in verdicts if verdict.answered]
    return [(measure, share(measure.observe(answered))) for measure in item.task.measures(item.rules)]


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
    answered = [verdict for verdict in verdicts if verdict.answered]
    if len({verdict.item.surface for verdict in answered}) < 2:
        return None
    return share(
        (group[0].problem.cluster, len(codes := set(map(code_of, group))) == 1 and None not in codes)
        for group in askings(answered, "surface", "belief")
        if len({verdict.item.surface for verdict in group}) > 1
    )


class Held(NamedTuple):
    accuracy: Estimate
    """The share of problems that are explained in every variation asked."""
    noise: float | None
    """What it would be if every variation were only another asking. It takes `again` to tell."""


def held_accuracy(verdicts: Sequence[Verdict]) -> Held | None:
    """Of the problems that have all their replies. None if no problem was varied."""
    if len({verdict.item.variation for verdict in verdicts}) < 2:
        return None
    whole = [group for group in askings(verdicts, "variation") if all(one.answered for one in group)]
    held = share((group[0].problem.cluster, all(one.solved for one in group)) for group in whole)
    unchanged = [[one.solved for one in group if one.item.variation in UNCHANGED] for group in whole]
    twice = [pair for pair in unchanged if len(pair) == 2]
    if not held or not twice:
        return held and Held(held, None)
    once, both = fmean(map(fmean, twice)), fmean(map(all, twice))
    return Held(held, fmean(_every_time(once, both, len(group)) for group in whole))


def _every_time(once: float, both: float, times: int) -> float:
    """The chance of so many successes running, if problems' chances follow a beta distribution."""
    if once == both:
        return once
    alike = max(0.0, (both - once**2) / (once - once**2))
    return prod((once * (1 - alike) + n * alike) / (1 - alike + n * alike) for n in range(times))


def belief_changes(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, int]]:
    """For each problem asked with both beliefs: its form, and what belief in the right answer gains it."""
    tagged = [verdict for verdict in verdicts if "belief" in verdict.item.problem.tags and verdict.answered]
    for group in askings(tagged, "belief"):
        if len(group) == 2 and (beliefs := group[0].item.task.beliefs):
            upheld = beliefs.upholds(group[0].truth)
            hindered, helped = sorted(
                group, key=lambda one: (one.item.tags["belief"] == "believable") == upheld
            )
            yield helped.problem.cluster, helped.decision_correct - hindered.decision_correct


def content_effect(verdicts: Sequence[Verdict]) -> Estimate | None:
    """Simple accuracy where belief points to the right answer, minus that where it points to the wrong one."""
    changes = clustered(belief_changes(verdicts))
    return difference(changes) if changes else _unpaired_content_effect(verdicts)


def _unpaired_content_effect(verdicts: Sequence[Verdict]) -> Estimate | None:
    """A dataset asks each argument once, so its tags can only part its rows in two."""
    halves: dict[bool | None, list[tuple[str, bool]]] = {True: [], False: [], None: []}
    for verdict in verdicts:
        if (item := verdict.item).surface == OWN and item.tags and verdict.answered and item.task.beliefs:
            helps = belief_helps(item.tags, item.task.beliefs.upholds(verdict.truth))
            halves[helps].append((item.problem.cluster, verdict.decision_correct))
    return contrast(share(halves[True]), share(halves[False]))


def after_feedback(card: Scorecard, verdicts: Sequence[Verdict]) -> list[Estimate | None]:
    """Explained accuracy after each round. None for a round that rests on a reply that is not yet in."""
    mended = {key: len(tries) for key, tries in card.later.items() if tries[-1].explained}
    waiting = card.agenda.awaiting_feedback

    def after(tries: int) -> Estimate | None:
        if any(not one.answered or waiting.get(one.item.id, inf) <= tries for one in verdicts):
            return None
        return share(
            (one.problem.cluster, one.explained or mended.get(one.item.id, inf) <= tries) for one in verdicts
        )

    return [after(tries) for tries in range(1, card.manifest.sampling.feedback + 1)]


class Sampled(NamedTuple):
    """What asking each item several times shows."""

    pass_at: dict[int, Estimate | None]
    """By k: the chance that one of k replies has all that was asked for right."""
    majority: Estimate | None
    """The commonest readable decision is right. A tie that includes a wrong one counts as wrong."""


def sampled(verdicts: Sequence[Verdict], samples: int) -> Sampled:
    """Of the items that have all their replies."""
    answered = [verdict for verdict in verdicts if verdict.answered]
    whole = [group for group in askings(answered, "sample") if len(group) == samples]
    sizes = sorted({samples, *(k for k in (1, 2, 5, 10, 100) if k < samples)})
    return Sampled(
        {k: _pass_at(k, whole) for k in sizes},
        share((group[0].problem.cluster, _majority_is_right(group)) for group in whole),
    )


def _pass_at(k: int, groups: Sequence[Sequence[Verdict]]) -> Estimate | None:
    """Over every choice of k of an item's replies, which is unbiased."""
    chances: dict[str, list[float]] = defaultdict(list)
    for group in groups:
        failed = sum(not verdict.solved for verdict in group)
        chances[group[0].problem.cluster].append(1 - comb(failed, k) / comb(len(group), k))
    # With k = 1 each reply is an observation, as in the accuracy that this equals.
    each = len(groups[0]) if groups and k == 1 else 1
    return proportion([Cluster(each * sum(some), each * len(some)) for some in chances.values()])


def _majority_is_right(group: Sequence[Verdict]) -> bool:
    votes = Counter(verdict.decision for verdict in group if verdict.decision)
    most = max(votes.values(), default=0)
    return bool(votes) and all(
        one in group[0].truth.decisions for one, count in votes.items() if count == most
    )


class Resemblance(NamedTuple):
    heuristic: str
    model_errors: int
    heuristic_errors: int
    shared_errors: int
    correlation: float | None
    """Phi between the model erring and the heuristic erring. None if either always or never does."""


def resemblances(verdicts: Sequence[Verdict]) -> list[Resemblance]:
    """How a model's wrong decisions line up with each heuristic's, closest first."""
    read = [verdict for verdict in verdicts if verdict.claim]
    misleading = {
        key: {
            name: guess not in one.truth.decisions
            for name, guess in one.item.task.heuristics(one.problem).items()
        }
        for key, one in {(verdict.item.form, verdict.item.variation): verdict for verdict in read}.items()
    }
    marked = [
        (verdict, errs) for verdict in read if (errs := misleading[verdict.item.form, verdict.item.variation])
    ]
    count, wrong = len(marked), sum(not verdict.decision_correct for verdict, _ in marked)
    found = []
    for name in marked[0][1] if marked else ():
        misled = [verdict for verdict, errs in marked if errs[name]]
        shared = sum(not verdict.decision_correct for verdict in misled)
        scale = sqrt(wrong * (count - wrong) * len(misled) * (count - len(misled)))
        phi = (count * shared - wrong * len(misled)) / scale if scale else None
        found.append(Resemblance(name, wrong, len(misled), shared, phi))
    return sorted(found, key=lambda one: 2 if one.correlation is None else -one.correlation)
