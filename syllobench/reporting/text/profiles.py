"""A suite's profile in one screen, or a leaderboard of several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from ...horizon.views import stated
from ...options import as_flags
from ...scoring.profile import Part, Profile
from ..records.conditions import spelled
from ..records.report import Report
from .blocks import Block, Caution, Cell, Heading, Note, Table, show
from .money import usage
from .remarks import cautions, said_once
from .tables import RANK_MEANS, heading_of, price, rank_mark, whole

_QUESTION = "Does it reason as a symbolic method does?"
_LONGEST_ITEM = 200


def _score(profile: Profile) -> Cell:
    """While replies are missing, the range that they allow."""
    if any(part.card and part.card.void for part in profile.parts):
        return "no score"
    return profile.score or " to ".join(map(show, profile.bounds))


def _at_most(profile: Profile) -> float | None:
    """The score, had every reply been right that the server cut."""
    least, most = profile.bounds
    return most if profile.forms and most > least else None


def _tokens(profile: Profile) -> str | None:
    """For one reply to the parts that make the score, so without the horizon."""
    cards = [part.card for part in profile.parts if part.card]
    replies = sum(card.answered for card in cards)
    tokens = sum(card.spending.output_tokens for card in cards)
    return whole(tokens / replies) if tokens and replies else None


def _further_settings(profile: Profile) -> str | None:
    """All else that the user chose, beside the effort, the cap and the worked examples."""
    manifest = profile.manifest
    system = ["--system", manifest.spec.system] if manifest.spec.system else []
    rest = as_flags(replace(manifest.sampling, reasoning_effort=None, max_tokens=None))
    return " ".join(spelled(system + rest)) or None


PROFILE_COLUMNS: dict[str, Callable[[Profile], Cell]] = {
    "score": _score,
    "at_most": _at_most,
    "effort": lambda profile: profile.manifest.sampling.reasoning_effort,
    "cap": lambda profile: profile.manifest.sampling.cap(),
    "shots": lambda profile: profile.manifest.spec.shots or None,
    "tokens": _tokens,
    "cost": lambda profile: price(profile.cost),
}


def suite_blocks(suite: str, profiles: Sequence[Profile], report: Report) -> Iterator[Block]:
    yield from _profile(profiles[0]) if len(profiles) == 1 else _leaderboard(suite, profiles, report.columns)
    for profile in profiles:
        if len(profile.versions) > 1:
            yield Caution(
                f"{name_of(profile)} mixes model versions and is not ranked: {', '.join(profile.versions)}."
            )
    yield from said_once([report.runs[card] for profile in profiles for card in profile.cards], cautions)


def _profile(profile: Profile) -> Iterator[Block]:
    out_of = "" if _score(profile) == "no score" else " out of 100"
    yield Heading(f"{name_of(profile)} on {profile.suite}: {show(_score(profile))}{out_of}")
    yield Note(f"Asked with {_how_asked(profile)}.")
    if further := _further_settings(profile):
        yield Note(f"Further settings: {further}")
    if most := _at_most(profile):
        yield f"With the replies that the server cut off, the score could have been {show(most)}."
    rows = [
        (part.name, part.card.size if part.card else None, _accuracy(part), _shortcut(part))
        for part in profile.parts
    ]
    yield Table(("part", "items", "explained", "best\nshortcut"), rows)
    yield Note("Percent, with 95% intervals. The score is the mean of the parts.")
    if profile.sensitivities:
        yield _sensitive_to(profile)
    elif profile.forms:
        yield "No effect of wording, order, terms or belief was large enough to detect."
    if failure := profile.failure:
        yield f"{_QUESTION} No. The simplest item that it fails is {failure.item.id}:"
        yield shorten(failure.item.text, _LONGEST_ITEM)
        right = failure.truth.decisions[0].rstrip(".")
        yield f'A right answer is "{right}". The verifier\'s reason: {failure.reason}'
    else:
        yield f"{_QUESTION} {'On these items, yes: it fails none.' if profile.forms else 'Not known yet.'}"
    yield from _horizon(profile)
    if spent := usage(*(card.spending for card in profile.cards)):
        yield spent


def _leaderboard(suite: str, profiles: Sequence[Profile], columns: Sequence[str]) -> Iterator[Block]:
    ranks = [profile.rank for profile in profiles]
    chosen = [name for name in columns if name in PROFILE_COLUMNS] or PROFILE_COLUMNS
    kept = [name for name in chosen if any(PROFILE_COLUMNS[name](one) is not None for one in profiles)]
    rows: list[Sequence[Cell]] = [
        (f"{rank_mark(one.rank, ranks)} {name_of(one)}", *(PROFILE_COLUMNS[name](one) for name in kept))
        for one in profiles
    ]
    yield from (Heading(f"Leaderboard on {suite}"), Table(("model", *map(heading_of, kept)), rows))
    yield Note(f"Out of 100, with 95% intervals. {RANK_MEANS}")
    further = [(name_of(one), said) for one in profiles if (said := _further_settings(one))]
    if len(further) == len(profiles) and len({said for _, said in further}) == 1:
        further = [("every model", further[0][1])]
    yield from (Note(f"Further settings of {name}: {said}") for name, said in further)

    parts = max(profiles, key=lambda profile: len(profile.cards)).parts
    rows = [
        (name_of(one), *(part.accuracy and part.accuracy.value for part in one.parts)) for one in profiles
    ]
    rows.append(("best shortcut", *map(_shortcut, parts)))
    yield Heading(f"Percent explained in each part of {suite}")
    yield Table(("model", *(part.name for part in parts)), rows)
    for profile in profiles:
        notes = [_sensitive_to(profile)] if profile.sensitivities else []
        if notes := notes + _horizon(profile):
            yield f"{name_of(profile)}: {' '.join(notes)}"


def name_of(profile: Profile) -> str:
    manifest = profile.manifest
    return f"{manifest.label} ({manifest.condition})" if manifest.condition else manifest.label


def _how_asked(profile: Profile) -> str:
    sampling, shots = profile.manifest.sampling, profile.manifest.spec.shots
    cap = f"a cap of {cap:,} tokens" if (cap := sampling.cap()) else "no cap"
    examples = "1 worked example" if shots == 1 else f"{shots or 'no'} worked examples"
    return f"{sampling.reasoning_effort or 'default'} effort, {cap} and {examples}"


def _sensitive_to(profile: Profile) -> str:
    return f"It {', and '.join(one.phrase for one in profile.sensitivities)}."


def _accuracy(part: Part) -> Cell:
    if not part.card or part.card.void:
        return None
    return " to ".join(map(show, part.bounds)) if part.card.missing else part.accuracy


def _shortcut(part: Part) -> float | None:
    return part.shortcut and (part.shortcut.explained or 0.0)


def _horizon(profile: Profile) -> list[str]:
    climb = profile.horizon and profile.horizon.climb
    return [f"Horizon: {stated(climb.horizon, climb.unit)}."] if climb else []
