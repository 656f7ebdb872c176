"""What a reader must be told about a run. No sentence names its run, so one that fits several is said once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import sqrt

from ...horizon.views import left_out
from ...scoring.judge import UNREADABLE
from ...scoring.pairing import askings
from ..records.groups import Group
from .blocks import Block, Caution, show
from .tables import labels, shares_table

_CLEAR_RESEMBLANCE = 0.3
_BEYOND_CHANCE = 3
"""In standard errors. By chance alone, phi has one of 1 / sqrt(forms)."""
_FEW_ITEMS, _FEW_PAIRS, _MOST_NAMED = 5, 30, 20
_MANY_UNREADABLE = 0.1


def said_once(runs: Sequence[Group], notes_of: Callable[[Group], Iterable[str]]) -> list[str]:
    """Each note after the names of the runs that it is about, unless that is all of them."""
    about = defaultdict(list)
    for run, names in zip(runs, labels(runs), strict=True):
        for note in dict.fromkeys(notes_of(run)):
            about[note].append(", ".join(names.values()))
    return [
        note if len(names) == len(runs) else type(note)(f"{'; '.join(names)}: {note}")
        for note, names in about.items()
    ]


def findings(*runs: Group, detail: bool = False) -> list[Block]:
    """What has no column in the table of scores."""
    shares = shares_table(runs, detail=detail)
    return [*filter(None, [shares]), *said_once(runs, lambda run: _habits(run, detail))]


def _habits(run: Group, detail: bool) -> Iterator[str]:
    if (scale := run.manifest.task.scale) and run.growth:
        yield f"Output tokens {run.growth.stated(scale.label)}."
    if detail and run.resemblances:
        closest, forms = run.resemblances[0], {one.problem.cluster for one in run.verdicts if one.claim}
        phi = closest.correlation or 0
        if phi >= max(_CLEAR_RESEMBLANCE, _BEYOND_CHANCE / sqrt(len(forms))):
            yield f"Wrong decisions resemble the {closest.heuristic} heuristic (phi {phi:.2f})."


def cautions(run: Group) -> list[Caution]:
    return [Caution(note) for note in ([run.card.void] if run.card.void else _doubts(run)) if note]


def _doubts(run: Group) -> Iterator[str | None]:
    card = run.card
    yield from (*run.remarks, *_small_sample(run), card.run.ended_early, *_what_is_lacking(run))
    if cut := run.usage.cut_by_server:
        yield f"{cut} replies were cut off at {card.server_limit}, and count as wrong. {_could_be(run)}"
    if again := run.usage.asked_again:
        yield f"{again} of the scored replies came after a try that the model may have been working on."
    if len(card.versions) > 1:
        versions = ", ".join(f"{name} ({count} replies)" for name, count in card.versions.items())
        yield f"The run mixes model versions and is not ranked: {versions}."
        if " via " in versions:
            yield """To keep to one provider, add --body 'provider={"only": ["NAME"]}'."""
    if many_unreadable(run):
        yield _why_unreadable(run)
    yield from card.suspicions


def many_unreadable(run: Group) -> bool:
    return run.counts["unreadable"] > _MANY_UNREADABLE * run.card.answered


def _what_is_lacking(run: Group) -> Iterator[str]:
    card = run.card
    climb = card.climb
    if climb and climb.too_large:
        yield f"The model's context cannot hold every problem of {climb.too_large} {climb.unit}."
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


def _small_sample(run: Group) -> Iterator[str]:
    """What a --limit leaves too few items to show."""
    spec = run.manifest.spec
    if run.manifest.suite or not spec.limit:
        return
    once = [group[0] for group in askings(run.verdicts, "sample", "variation")]
    if spec.limit != len(once):
        return
    remedy = "Raise --limit." if spec.stratify else "Raise --limit, or add --stratify."
    answers = Counter(verdict.truth.group for verdict in once)
    rarest, count = answers.most_common()[-1]
    if len(answers) == 1:
        yield f'Every answer in this sample is "{rarest}", so it cannot show how the model does on others. {remedy}'
    elif count < min(_FEW_ITEMS, len(once) // len(answers)):
        yield f'This sample cannot show how the model does on "{rarest}": it has only {count}. {remedy}'
    twins = askings([verdict for verdict in once if "belief" in verdict.item.tags], "belief")
    whole = sum(len(group) > 1 for group in twins)
    if not spec.dataset and whole < min(len(twins), _FEW_PAIRS):
        yield (
            f"This sample has only {whole} whole pairs of believable and unbelievable items, "
            f"so it cannot show a content effect. {remedy}"
        )


def _why_unreadable(run: Group) -> str:
    manifest, sampling = run.manifest, run.manifest.sampling
    faults = Counter((one.fault or "", one.reason) for one in run.verdicts if one.outcome == "unreadable")
    (fault, reason), count = faults.most_common(1)[0]
    said = f"{faults.total()} of {run.card.answered} replies are unreadable. For {count} of them: {reason}"
    if reason != UNREADABLE[fault]:
        return said  # The server has shown the cause, so the usual guesses do not apply.
    # A function or another runner makes its requests for itself, so their options are no help to it.
    helps = {
        "a higher --max-tokens": manifest.base_url and fault == "cut_off",
        "--structured": manifest.base_url and not sampling.structured and sampling.api != "completions",
        "--shots 2": not manifest.spec.shots,
    }
    remedies = [remedy for remedy, may_help in helps.items() if may_help]
    return f"{said} Try {' or '.join(remedies)}." if remedies else said
