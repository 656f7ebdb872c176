"""A suite's profile in one screen, or a leaderboard of several."""

from collections.abc import Iterator, Sequence

from ...horizon.views import stated
from ...scoring.profile import Part, Profile
from ..records.report import Report
from .blocks import Block, Cell, Heading, Table, show
from .money import dollars
from .remarks import cautions, said_once
from .tables import rank_mark

_QUESTION = "Does it reason as a symbolic method does?"
_LONGEST_ITEM = 200


def suite_blocks(suite: str, profiles: Sequence[Profile], report: Report) -> Iterator[Block]:
    yield from _profile(profiles[0], report) if len(profiles) == 1 else _leaderboard(suite, profiles, report)
    yield from said_once([report.runs[card] for profile in profiles for card in profile.cards], cautions)


def _profile(profile: Profile, report: Report) -> Iterator[Block]:
    yield Heading(f"{name_of(profile)} on {profile.suite}: {show(_score(profile))} out of 100")
    yield f"Asked with {how_asked(profile)}."
    rows = [
        (part.name, part.card and part.card.size, _accuracy(part), _shortcut(part)) for part in profile.parts
    ]
    yield Table(("part", "items", "explained", "best shortcut"), rows)
    yield "Percent, with 95% intervals. The score is the mean of the parts."
    yield from (sensitive_to(profile), symbolic(profile))
    if failure := profile.failure:
        text = failure.item.text
        yield from (
            text if len(text) <= _LONGEST_ITEM else f"{text[:_LONGEST_ITEM]}...",
            failure.reason or "",
        )
    if horizon := _horizon(profile, report):
        yield f"Horizon: {horizon}."
    if profile.input_tokens or profile.output_tokens:
        cost = "cost unknown" if profile.cost is None else dollars(profile.cost)
        yield f"{profile.input_tokens:,} tokens in, {profile.output_tokens:,} out, {cost}."


def _leaderboard(suite: str, profiles: Sequence[Profile], report: Report) -> Iterator[Block]:
    ranks, names = [profile.rank for profile in profiles], [name_of(profile) for profile in profiles]
    columns: dict[str, list[Cell]] = {
        "model": [f"{rank_mark(rank, ranks)} {name}" for rank, name in zip(ranks, names, strict=True)],
        "score": [_score(profile) for profile in profiles],
        "effort": [profile.manifest.sampling.reasoning_effort for profile in profiles],
        "cap": [profile.manifest.sampling.cap() for profile in profiles],
        "shots": [profile.manifest.spec.shots for profile in profiles],
        "tokens": [_tokens(profile) for profile in profiles],
        "cost": [dollars(profile.cost) if profile.cost else None for profile in profiles],
    }
    columns = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    yield from (
        Heading(f"Leaderboard on {suite}"),
        Table(list(columns), list(zip(*columns.values(), strict=True))),
    )
    yield "Out of 100, with 95% intervals. = marks models that the data cannot separate."

    rows: list[Sequence[Cell]] = [
        (name, *(part.accuracy and part.accuracy.value for part in profile.parts))
        for name, profile in zip(names, profiles, strict=True)
    ]
    parts = max(profiles, key=lambda profile: len(profile.cards)).parts
    rows.append(("best shortcut", *map(_shortcut, parts)))
    yield from (
        Heading(f"Percent explained in each part of {suite}"),
        Table(("model", *(one.name for one in parts)), rows),
    )
    for name, profile in zip(names, profiles, strict=True):
        notes = [f"Horizon: {horizon}."] if (horizon := _horizon(profile, report)) else []
        if profile.sensitivities:
            notes.append(sensitive_to(profile))
        if notes:
            yield f"{name}: {' '.join(notes)}"


def name_of(profile: Profile) -> str:
    manifest = profile.manifest
    return f"{manifest.label} ({manifest.condition})" if manifest.condition else manifest.label


def how_asked(profile: Profile) -> str:
    sampling, shots = profile.manifest.sampling, profile.manifest.spec.shots
    cap = f"a cap of {cap:,} tokens" if (cap := sampling.cap()) else "no cap"
    examples = "1 worked example" if shots == 1 else f"{shots or 'no'} worked examples"
    return f"{sampling.reasoning_effort or 'default'} effort, {cap} and {examples}"


def sensitive_to(profile: Profile) -> str:
    phrases = [one.phrase for one in profile.sensitivities]
    return f"It {', and '.join(phrases)}." if phrases else "No sensitivity to how a problem is put was shown."


def symbolic(profile: Profile) -> str:
    if profile.failure:
        return f"{_QUESTION} No. The simplest item that it fails is {profile.failure.item.id}:"
    return f"{_QUESTION} {'On these items, yes: it fails none.' if profile.symbolic else 'Not known yet.'}"


def _score(profile: Profile) -> Cell:
    """While replies are missing, the range that they allow."""
    if any(card.void for card in profile.cards):
        return profile.score or "no score"
    return profile.score or " to ".join(map(show, profile.bounds))


def _accuracy(part: Part) -> Cell:
    if not part.card or part.card.void:
        return None
    return " to ".join(map(show, part.bounds)) if part.card.missing else part.accuracy


def _shortcut(part: Part) -> float | None:
    return part.shortcut and (part.shortcut.explained or 0.0)


def _tokens(profile: Profile) -> str | None:
    replies = sum(card.answered for card in profile.cards)
    return f"{profile.output_tokens / replies:,.0f}" if profile.output_tokens and replies else None


def _horizon(profile: Profile, report: Report) -> str | None:
    card = profile.horizon
    if card and (climb := card.climb) and (horizon := report.runs[card].horizon):
        return stated(horizon, climb.unit)
    return None
