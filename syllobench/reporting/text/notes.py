"""What a reader must be told about a run, in every format that has room for words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...scoring.judge import UNREADABLE, Verdict
from ...scoring.measures import (
    Scores,
    after_feedback,
    baselines,
    consistency,
    content_effect,
    resemblances,
    task_measures,
)
from ...scoring.samples import sampled
from ...scoring.scorecard import Scorecard
from ..records.report import Report
from .blocks import show
from .horizon_views import horizon_cautions, horizon_legend

_CLEAR_RESEMBLANCE = 0.3
_FEW_ITEMS, _FEW_PAIRS = 5, 30


def legend(report: Report, *, tabled: bool) -> str:
    """Explains every heading. `tabled`: there are tables of single runs, with their baselines."""
    cards = report.cards
    words = [horizon_legend(climb.unit) for climb in filter(None, [card.climb for card in cards])][:1]
    if not tabled and not report.comparable:
        return words[0]
    words.append("Percent, with 95% intervals. Simple: the decision is right.")
    if explained := [card.manifest.task for card in cards if card.manifest.rules.explained]:
        words.append("Explained: so is the explanation. Gap: right, for a wrong reason.")
        hard = " or ".join(dict.fromkeys(filter(None, (task.reported.hard_means for task in explained))))
        if tabled and hard:
            words.append(f"Hard: explained, on the items that {hard}.")
        words.append(
            "The counts sort items by whether the decision is right and the explanation holds (expl.)."
        )
    words.append(
        "Unreadable: no decision could be read, which is wrong. Missing: no reply, which is not scored."
    )
    if tabled:
        labels = [one.label for card in cards for one in baselines(card.verdicts[:1])]
        words.append(
            f"Rows without an interval ({', '.join(dict.fromkeys(labels))}) are what shortcuts score."
        )
    return " ".join(words)


def cautions(card: Scorecard, scores: Scores) -> list[str]:
    """What qualifies the scores."""
    notes = [*_of_the_items(card), *horizon_cautions(card)]
    if reason := card.run.ended_early:
        notes.append(reason)
    if card.missing and not card.manifest.grows_to:
        simple, explained = (" to ".join(map(show, scores.bounds(name))) for name in ("simple", "explained"))
        notes.append(
            f"{card.name} is incomplete and not ranked: {card.missing} of {scores.items} replies are missing. "
            f"With them, simple accuracy could be {simple}%"
            + (f" and explained accuracy {explained}%." if card.manifest.rules.explained else ".")
        )
    if (failure := card.agenda.usual_failure()) and not failure.rejected:
        notes.append(f"The commonest reason for a missing reply: {failure.error}")
    if rejected := [verdict for verdict in card.verdicts if verdict.fault == "rejected"]:
        named = ", ".join(verdict.item.id for verdict in rejected[:20]) + (
            ", ..." if len(rejected) > 20 else ""
        )
        notes.append(f"The server rejected {len(rejected)} of the prompts ({named}): {rejected[0].reason}")
    if len(card.versions) > 1:
        versions = ", ".join(f"{name} ({count} replies)" for name, count in card.versions.items())
        pin = """ To keep to one provider, add --body 'provider={"only": ["NAME"]}'.""" * (
            " via " in versions
        )
        notes.append(f"{card.name} mixes model versions and is not ranked: {versions}.{pin}")
    if waiting := len(card.agenda.awaiting_feedback):
        notes.append(f"{card.name} is missing a round of feedback for {waiting} items.")
    if 2 * scores.counts["unreadable"] > card.answered:
        notes.append(_why_unreadable(card))
    return notes


def common_cautions(cards: Sequence[Scorecard]) -> list[str]:
    """What is true of each of several runs' items alike, and so is said once."""
    if len(cards) < 2:
        return []
    first, *others = map(_of_the_items, cards)
    return [note for note in first if all(note in notes for notes in others)]


def _of_the_items(card: Scorecard) -> list[str]:
    notes = card.manifest.task.reported.remarks([verdict.problem for verdict in card.verdicts])
    spec = card.manifest.spec
    return [*notes, *_beyond_the_sample(card)] if spec.limit == len(_asked_once(card)) else notes


def _asked_once(card: Scorecard) -> Sequence[Verdict]:
    """Further samples of an item add nothing to what the items can show."""
    return card.verdicts[: len(card.verdicts) // card.manifest.spec.samples]


def _beyond_the_sample(card: Scorecard) -> Iterator[str]:
    """What --limit has left a run unable to show."""
    verdicts = _asked_once(card)
    remedy = "Raise --limit" + ("." if card.manifest.spec.stratify else ", or add --stratify.")
    answers = Counter(verdict.truth.group for verdict in verdicts)
    rarest, count = answers.most_common()[-1]
    if len(answers) == 1:
        yield f'Every answer in this sample is "{rarest}", so it cannot show how the model does on others. {remedy}'
    elif count < min(_FEW_ITEMS, len(verdicts) // len(answers)):
        yield f'This sample cannot show how the model does on "{rarest}": it has only {count}. {remedy}'
    twins = {(one.item.form, one.item.repeat, one.item.tags.get("belief")) for one in verdicts}
    versions = Counter((form, repeat) for form, repeat, belief in twins if belief)
    whole = sum(count > 1 for count in versions.values())
    if not card.manifest.spec.dataset and whole < min(len(versions), _FEW_PAIRS):
        yield (
            f"This sample has only {whole} whole pairs of believable and unbelievable items, "
            f"so it cannot show a content effect. {remedy}"
        )


def _why_unreadable(card: Scorecard) -> str:
    faults = Counter((one.fault or "", one.reason) for one in card.verdicts if one.outcome == "unreadable")
    (fault, reason), count = faults.most_common(1)[0]
    said = (
        f"Most replies of {card.name} are unreadable ({faults.total()} of {card.answered}). "
        f"For {count} of them: {reason}"
    )
    if reason != UNREADABLE[fault]:
        return said  # The server has shown the cause, so the usual guesses do not apply.
    remedies = ["a higher --max-tokens"] if fault == "cut_off" else []
    remedies += [] if card.manifest.sampling.structured else ["--structured"]
    # The other two are options of a request, which a function or another runner makes for itself.
    remedies = (remedies if card.manifest.base_url else []) + (
        [] if card.manifest.spec.shots else ["--shots 2"]
    )
    return said + (f" Try {' or '.join(remedies)}." if remedies else "")


def findings(card: Scorecard, scores: Scores, *, brief: bool = False) -> list[str]:
    """Scores that have no column. `brief` keeps only those that the run was set up to measure."""
    if card.manifest.grows_to:  # Each would be pooled over sizes that follow the answers.
        return []
    verdicts, notes = card.verdicts, []
    if not brief:
        more = {
            "Balanced accuracy": scores.balanced,
            **{measure.label: estimate for measure, estimate in task_measures(verdicts) if measure.label},
            "Same decision on every surface": consistency(verdicts),
        }
        notes += [f"{name}: {show(estimate)}." for name, estimate in more.items() if estimate]
    elif any(measure.headline for measure in card.manifest.task.measures(card.manifest.rules)):
        notes += [
            f"{one.label}: {show(share)}." for one, share in task_measures(verdicts) if one.headline and share
        ]
    if effect := content_effect(verdicts):
        notes.append(
            f"Content effect: {show(effect)} points more right decisions when belief agrees with logic."
        )
    for tries, estimate in enumerate(after_feedback(card, verdicts), 1):
        notes.append(f"Explained after feedback round {tries}: {show(estimate)}.")
    if (samples := card.manifest.spec.samples) > 1:
        pass_at, majority = sampled(verdicts, samples)
        notes += [f"pass@{k}: {show(estimate)}." for k, estimate in pass_at.items() if estimate]
        notes += [f"The majority's decision is right: {show(majority)}."] if majority else []
    for closest in [] if brief else resemblances(verdicts)[:1]:
        if (closest.correlation or 0) >= _CLEAR_RESEMBLANCE:
            notes.append(
                f"Wrong decisions resemble the {closest.heuristic} heuristic (phi {closest.correlation:.2f})."
            )
    return notes
