"""Some of a run's verdicts, and all that a report says of them. Each figure is computed once, when wanted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...scoring import measures
from ...scoring.judge import Verdict, unanswered
from ...scoring.scorecard import Scorecard
from ...scoring.statistics import Estimate
from ...tasks import Baseline
from .keys import OF_A_FAULT, OF_A_RUN, Key, grouped
from .tokens import Growth, Usage, growth_of, mean

if TYPE_CHECKING:
    from ...horizon.estimate import Bracket


class Share(NamedTuple):
    """A share beside the two accuracies."""

    field: str
    """Its name in rows."""
    label: str
    """Empty if it is only for rows."""
    estimate: Estimate | None
    lesser: bool = False
    """It is not what the run was set up to measure."""
    pending: bool = False
    """It rests on replies that are not yet in."""


class Group:
    """A whole run, or the part of one that has these values of some keys. Runs are never pooled."""

    def __init__(
        self,
        card: Scorecard,
        verdicts: Sequence[Verdict] | None = None,
        keys: Mapping[str, Key] | None = None,
        among: int | None = None,
    ) -> None:
        self.card, self.manifest = card, card.manifest
        self.verdicts = verdicts or card.verdicts
        self.keys = dict(keys or {})
        self.among = among or len(self.verdicts)
        """The items that these are a share of: for a fault, all those with its other keys."""

    def by(self, *keys: str) -> list[Group]:
        """Cut by each key that varies within a run. A key of faults leaves out the items that have none."""
        groups = [self]
        for key in sorted(keys, key=lambda key: key in OF_A_FAULT):
            if key not in OF_A_RUN:
                groups = [part for group in groups for part in group._cut(key)]
        return groups

    def _cut(self, key: str) -> list[Group]:
        verdicts, among = self.verdicts, None
        if key in OF_A_FAULT:
            verdicts, among = [verdict for verdict in verdicts if verdict.fault], self.among
        parts = grouped(verdicts, key)
        return [Group(self.card, some, self.keys | {key: value}, among) for value, some in parts.items()]

    # Scores

    @cached_property
    def _scored(self) -> Sequence[Verdict]:
        """A void run is scored as if nothing had been answered, so it has no score anywhere."""
        return [unanswered(verdict.item) for verdict in self.verdicts] if self.card.void else self.verdicts

    @cached_property
    def counts(self) -> Counter[str]:
        """Of each outcome."""
        return Counter([verdict.outcome for verdict in self.verdicts])

    @cached_property
    def scores(self) -> measures.Scores:
        return measures.score(self._scored)

    def bounds(self, accuracy: str) -> tuple[float, float] | None:
        """`simple` or `explained`, if all that is missing or that the server cut were wrong, and were right."""
        if self.card.void or (accuracy == "explained" and not self.manifest.rules.explained):
            return None
        counts, items = self.counts, len(self.verdicts)
        right = counts["right_explained"] + (counts["right_unexplained"] if accuracy == "simple" else 0)
        return right / items, (right + counts["missing"] + self.usage.cut_by_server) / items

    @cached_property
    def baselines(self) -> list[Baseline]:
        return measures.baselines(self.verdicts)

    @cached_property
    def feedback_missing(self) -> int:
        waiting = self.card.agenda.awaiting_feedback
        return sum(verdict.item.id in waiting for verdict in self.verdicts) if waiting else 0

    @cached_property
    def complete(self) -> bool:
        lacking = self.counts["missing"] or self.feedback_missing
        return not (lacking or self.card.void or self.card.agenda.grows())

    @cached_property
    def shares(self) -> list[Share]:
        verdicts = self._scored
        found = [Share("balanced_accuracy", "Balanced accuracy", self.scores.balanced, lesser=True)]
        for measure, estimate in measures.task_measures(verdicts):
            found.append(Share(measure.field, measure.label, estimate, lesser=not measure.headline))
        found.append(Share("content_effect", "Content effect", measures.content_effect(verdicts)))
        for tries, estimate in enumerate(measures.after_feedback(self.card, verdicts), 1):
            label = f"Explained after feedback round {tries}"
            found.append(Share(f"explained_after_{tries}", label, estimate, pending=not estimate))
        if (samples := self.manifest.spec.samples) > 1:
            pass_at, majority = measures.sampled(verdicts, samples)
            found += [Share(f"pass_at_{k}", f"pass@{k}", estimate) for k, estimate in pass_at.items()]
            found.append(Share("majority_accuracy", "The majority's decision is right", majority))
        unshown = [verdict for verdict in verdicts if not verdict.item.tags.get("shown")]
        if 0 < len(unshown) < len(verdicts):
            apart, explained = measures.score(unshown), self.manifest.rules.explained
            label = "on the items that no example showed"
            found.append(
                Share("unshown_simple_accuracy", "" if explained else f"Right, {label}", apart.simple)
            )
            found.append(Share("unshown_explained_accuracy", f"Explained, {label}", apart.explained))
            found.append(Share("unshown_hard_accuracy", "", apart.hard))
        return found

    @cached_property
    def held(self) -> measures.Held | None:
        return measures.held_accuracy(self._scored)

    @cached_property
    def remarks(self) -> list[str]:
        """What the task says of these problems."""
        return self.manifest.task.reported.remarks([verdict.problem for verdict in self.verdicts])

    @cached_property
    def consistency(self) -> Estimate | None:
        return measures.consistency(self._scored)

    @cached_property
    def horizon(self) -> Bracket | None:
        """Of the run, if it searched for one."""
        climb = self.card.climb
        return climb.horizon if climb and not self.card.void else None

    # Why it fails

    @cached_property
    def resemblances(self) -> list[measures.Resemblance]:
        return measures.resemblances(self.verdicts)

    @cached_property
    def depths(self) -> list[float]:
        """How far into its explanation each fault comes that has a step. The last step is 1."""
        return [one.fault_step / one.steps for one in self.verdicts if one.fault_step and one.steps]

    @property
    def mean_fault_step(self) -> float | None:
        return mean(verdict.fault_step for verdict in self.verdicts)

    @property
    def cut_off(self) -> int:
        return sum(verdict.fault == "cut_off" for verdict in self.verdicts)

    # What it takes

    @cached_property
    def usage(self) -> Usage:
        efforts = [self.card.effort[verdict.item.id] for verdict in self.verdicts if verdict.answered]
        costs = [effort.cost for effort in efforts if effort.cost is not None]
        cost = sum(costs) if costs and len(costs) == len(efforts) else None
        explained = 0 if self.card.void else self.counts["right_explained"]
        return Usage(
            mean_output_tokens=mean([effort.output_tokens for effort in efforts]),
            mean_reasoning_tokens=mean([effort.reasoning_tokens for effort in efforts]),
            cost=cost,
            cost_per_explained=cost / explained if explained and cost is not None else None,
            asked_again=sum([effort.asked_again for effort in efforts]),
            cut_by_server=sum([effort.cut_by_server for effort in efforts]),
        )

    @cached_property
    def sizes(self) -> dict[int, Group]:
        """Smallest first. Empty unless the task's problems have sizes."""
        if not (scale := self.manifest.task.scale):
            return {}
        return {size: one for one in self.by(scale.tag) if isinstance(size := one.keys[scale.tag], int)}

    @cached_property
    def growth(self) -> Growth | None:
        """Of the mean output tokens. A size at which a reply was cut off would understate it, and is left out."""
        tokens = {size: one.usage.mean_output_tokens for size, one in self.sizes.items() if not one.cut_off}
        return growth_of({size: count for size, count in tokens.items() if count})
