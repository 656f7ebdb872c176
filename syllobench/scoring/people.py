"""People's answers, judged as a model's are, and how closely a model's follow them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import UsageError
from ..intake.ccobra import read_trials
from ..items.item import Briefing, Item
from ..logic import Statement
from ..tasks import TASKS, Claim, Rules, Task
from .judge import Verdict, judge
from .measures import UNCHANGED, decision_counts
from .scorecard import Scorecard
from .statistics import Estimate

_RESAMPLES = 2000


class People(NamedTuple):
    source: str
    persons: int
    verdicts: list[Verdict]
    halves: tuple[list[Verdict], list[Verdict]]
    """Of every other person in the file, and of the rest."""
    solver: list[Verdict]
    """On each form that the people answered."""

    @property
    def task(self) -> Task:
        return self.verdicts[0].item.task


class Likeness(NamedTuple):
    """Over the forms that both answered. The correlations are Pearson's; None where one side never varies."""

    by_pair: Estimate | None
    by_answer: Estimate | None
    accuracies: list[tuple[float, float]]
    """People's and the model's, for each form."""
    shares: list[tuple[float, float]]
    """How often people and the model gave it, for each answer to each form."""


def read_people(path: Path) -> People:
    (task,) = [task for task in TASKS.values() if task.offers.people]
    briefing = Briefing(task, Rules("none"))

    @cache
    def verdict_on(premises: tuple[Statement, ...], conclusion: Statement | None) -> Verdict:
        item = Item("", "people", task.typed(premises), briefing, "")
        verdict = judge(item, task.write(Claim(str(conclusion or "NVC")), briefing.rules))
        if not verdict.decision:
            raise UsageError("the response is not about the two outer terms of its task.")
        return verdict

    people: dict[str, int] = {}
    halves: tuple[list[Verdict], list[Verdict]] = [], []
    for place, person, premises, conclusion in read_trials(path):
        try:
            halves[people.setdefault(person, len(people)) % 2].append(verdict_on(premises, conclusion))
        except UsageError as reason:
            raise UsageError(f"{path}, {place}: {reason}") from None
    if not (verdicts := halves[0] + halves[1]):
        raise UsageError(f"{path} has no responses.")
    items = {verdict.item.form: verdict.item for verdict in verdicts}.values()
    return People(
        path.name, len(people), verdicts, halves, [judge(item, item.correct_reply()) for item in items]
    )


def likeness(people: Sequence[Verdict], verdicts: Sequence[Verdict]) -> Likeness:
    """An unreadable reply is wrong, and is none of the answers. Varied items are not what people were asked."""
    theirs, ours = _profile(people), _profile([one for one in verdicts if one.item.variation in UNCHANGED])
    forms = [form for form in ours if form in theirs]
    accuracies = [[(theirs[form][0], ours[form][0])] for form in forms]
    shares = [list(zip(theirs[form][1:], ours[form][1:], strict=True)) for form in forms]
    points = ([point for form in some for point in form] for some in (accuracies, shares))
    return Likeness(_correlation(accuracies), _correlation(shares), *points)


def likenesses(people: People, cards: Sequence[Scorecard]) -> dict[Scorecard, Likeness]:
    """Of each run of the task that the people were given."""
    asked = [card for card in cards if card.manifest.task is people.task and not card.void]
    return {card: likeness(people.verdicts, card.verdicts) for card in asked}


def _profile(verdicts: Sequence[Verdict]) -> dict[str, list[float]]:
    """For each form that was answered: the share that is right, then the share of each answer."""
    counts = decision_counts(verdicts)
    right = dict.fromkeys(counts, 0)
    for verdict in verdicts:
        right[verdict.item.form] += verdict.decision_correct
    return {
        form: [count / total for count in (right[form], *list(row.values())[:-1])]
        for form, row in counts.items()
        if (total := sum(row.values()))
    }


def _correlation(forms: Sequence[Sequence[tuple[float, float]]]) -> Estimate | None:
    """With a bootstrap interval that resamples whole forms."""
    import numpy as np

    if len(forms) < 3:
        return None
    points = np.array(forms)
    draws = np.random.default_rng(0).integers(len(forms), size=(_RESAMPLES, len(forms)))
    samples = np.concatenate([points[None], points[draws]]).reshape(_RESAMPLES + 1, -1, 2)
    centred = samples - samples.mean(axis=1, keepdims=True)
    scale = np.sqrt((centred**2).sum(axis=1).prod(axis=1))
    varies = (np.ptp(samples, axis=1) > 0).all(axis=1)
    if not varies[0]:
        return None
    values = centred.prod(axis=2).sum(axis=1)[varies] / scale[varies]
    low, high = np.quantile(values, [0.025, 0.975])
    return Estimate(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))
