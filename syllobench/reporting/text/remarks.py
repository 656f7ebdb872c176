"""What a reader must be told about a run. No sentence names its run, so one that fits several is said once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from ...horizon.views import left_out
from ...items.item import PLAIN
from ...scoring.judge import UNREADABLE
from ..records.groups import Group
from .blocks import show
from .tables import labels, other_shares

_CLEAR_RESEMBLANCE = 0.3
_FEW_ITEMS, _FEW_PAIRS, _MOST_NAMED = 5, 30, 20
_MANY_UNREADABLE = 0.1


def said_once(runs: Sequence[Group], notes_of: Callable[[Group], list[str]]) -> list[str]:
    """Each note after the names of the runs that it is about, unless that is all of them."""
    about = defaultdict(list)
    for run, names in zip(runs, labels(runs), strict=True):
        for note in dict.fromkeys(notes_of(run)):
            about[note].append(", ".join(names.values()))
    return [
        note if len(names) == len(runs) else f"{'; '.join(names)}: {note}" for note, names in about.items()
    ]


def findings(run: Group, *, detail: bool = False) -> list[str]:
    """What has no column in the table of scores."""
    return [f"{label}: {show(share)}." for label, share in other_shares(run, detail).items()] + habits(
        run, detail
    )


def habits(run: Group, detail: bool) -> list[str]:
    notes = []
    if (scale := run.manifest.task.scale) and run.growth:
        notes.append(f"Output tokens {run.growth.stated(scale.label)}.")
    if detail and run.resemblances and (phi := run.resemblances[0].correlation or 0) >= _CLEAR_RESEMBLANCE:
        notes.append(
            f"Wrong decisions resemble the {run.resemblances[0].heuristic} heuristic (phi {phi:.2f})."
        )
    return notes


def cautions(run: Group) -> list[str]:
    """What qualifies the scores."""
    card = run.card
    if card.void:
        return [card.void]
    notes = [*of_the_items(run), *filter(None, [card.run.ended_early]), *_what_is_lacking(run)]
    if cut := run.usage.cut_by_server:
        notes.append(
            f"{cut} replies were cut off at {card.server_limit}, and count as wrong. {_could_be(run)}"
        )
    if again := run.usage.asked_again:
        notes.append(f"{again} items were asked again after a try that the model may have been working on.")
    if len(card.versions) > 1:
        versions = ", ".join(f"{name} ({count} replies)" for name, count in card.versions.items())
        notes.append(f"The run mixes model versions and is not ranked: {versions}.")
        if " via " in versions:
            notes[-1] += """ To keep to one provider, add --body 'provider={"only": ["NAME"]}'."""
    if many_unreadable(run):
        notes.append(_why_unreadable(run))
    return notes + card.suspicions


def many_unreadable(run: Group) -> bool:
    return run.scores.counts["unreadable"] > _MANY_UNREADABLE * run.card.answered


def _what_is_lacking(run: Group) -> Iterator[str]:
    card = run.card
    climb = card.climb
    if climb and climb.too_large:
        yield f"The model's context cannot hold a problem of {climb.too_large} {climb.unit}."
    if card.agenda.grows():
        yield "The run is incomplete: its search has more sizes to ask."
    if card.missing:
        effect = left_out(climb) if climb else _could_be(run)
        yield f"The run is incomplete and not ranked: {card.missing} of {card.size} replies are missing. {effect}"
    if (failure := card.agenda.usual_failure()) and not failure.rejected:
        yield f"The commonest reason for a missing reply: {failure.error}"
    if rejected := [verdict for verdict in run.verdicts if verdict.fault == "rejected"]:
        named = ", ".join(verdict.item.id for verdict in rejected[:_MOST_NAMED])
        more = ", ..." if len(rejected) > _MOST_NAMED else ""
        yield f"The server rejected {len(rejected)} of the prompts ({named}{more}): {rejected[0].reason}"
    if run.feedback_missing:
        yield f"The run is incomplete: it is missing a round of feedback for {run.feedback_missing} items."


def _could_be(run: Group) -> str:
    if run.manifest.grows_to:
        return "The horizon could be higher."
    ranges = [
        f"{name} accuracy could be {show(bounds[0])} to {show(bounds[1])}%"
        for name in ("simple", "explained")
        if (bounds := run.bounds(name))
    ]
    return f"With them, {' and '.join(ranges)}."


def of_the_items(run: Group) -> list[str]:
    """What is true of the items, whoever answers them."""
    spec = run.manifest.spec
    if run.manifest.suite or not spec.limit:
        return run.remarks
    # Further samples and variations of an item add nothing to what the items can show.
    once = [
        one for one in run.verdicts if one.item.tags.get("sample", 1) == 1 and one.item.variation == PLAIN
    ]
    if spec.limit != len(once):
        return run.remarks
    lacks = []
    answers = Counter(verdict.truth.group for verdict in once)
    rarest, count = answers.most_common()[-1]
    if len(answers) == 1:
        lacks.append(
            f'Every answer in this sample is "{rarest}", so it cannot show how the model does on others.'
        )
    elif count < min(_FEW_ITEMS, len(once) // len(answers)):
        lacks.append(f'This sample cannot show how the model does on "{rarest}": it has only {count}.')
    twins = {(one.item.form, one.item.repeat, one.item.tags.get("belief")) for one in once}
    versions = Counter((form, repeat) for form, repeat, belief in twins if belief)
    whole = sum(count > 1 for count in versions.values())
    if not spec.dataset and whole < min(len(versions), _FEW_PAIRS):
        lacks.append(
            f"This sample has only {whole} whole pairs of believable and unbelievable items, "
            "so it cannot show a content effect."
        )
    remedy = "Raise --limit." if spec.stratify else "Raise --limit, or add --stratify."
    return run.remarks + [f"{lack} {remedy}" for lack in lacks]


def _why_unreadable(run: Group) -> str:
    manifest = run.manifest
    faults = Counter((one.fault or "", one.reason) for one in run.verdicts if one.outcome == "unreadable")
    (fault, reason), count = faults.most_common(1)[0]
    said = f"{faults.total()} of {run.card.answered} replies are unreadable. For {count} of them: {reason}"
    if reason != UNREADABLE[fault]:
        return said  # The server has shown the cause, so the usual guesses do not apply.
    # A function or another runner makes its requests for itself, so their options are no help to it.
    helps = {
        "a higher --max-tokens": manifest.base_url and fault == "cut_off",
        "--structured": manifest.base_url and not manifest.sampling.structured,
        "--shots 2": not manifest.spec.shots,
    }
    remedies = [remedy for remedy, may_help in helps.items() if may_help]
    return f"{said} Try {' or '.join(remedies)}." if remedies else said
