from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import UsageError
from ..items.item import Item
from ..logic import Link, realise, terms_of
from ..reporting.escaping import one_line, printable
from .output import emit, notice

if TYPE_CHECKING:
    from ..reporting.detail import Attempt, Detail, Explanation
    from ..scoring.judge import Verdict
    from ..scoring.scorecard import Scorecard

_WIDTH = 80
_FIRST_CHARACTERS = 20_000
_MOST_LISTED = 40
_MOST_ENTRIES = 400


def show(
    item: Annotated[str, typer.Argument(metavar="ITEM", help="An item's id, or the start of one.")],
    run: Annotated[
        Path | None,
        typer.Argument(metavar="[RUN]", help="A run. [default: the newest under reports that has the item]"),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Do not cut very long texts short.")] = False,
) -> None:
    """Show one item: its reply, its verdict and a correct answer."""
    from ..reporting.detail import details

    card, verdicts = _find(item, run)
    if len(verdicts) > 1:
        raise UsageError(_ambiguity(item, card, verdicts))
    paragraphs = _paragraphs(card, next(details(card, verdicts)))
    emit(f"{line}\n" for margin, text in paragraphs for line in _wrapped(margin, text, full))


def _find(wanted: str, run: Path | None) -> tuple["Scorecard", list["Verdict"]]:
    """The newest run with an id that starts so, and its verdicts on those items."""
    from ..jobs.loading import run_folders
    from ..runs.store import Run
    from ..scoring.scorecard import Scorecard

    folders, runs = run_folders([run] if run else []), []

    def skip(error: UsageError) -> None:
        if len(folders) == 1:
            raise error
        notice(f"{error} It is left out.")

    for folder in folders:
        try:
            runs.append(Run(folder))
        except UsageError as error:
            skip(error)
    known: dict[str, None] = {}
    for one in sorted(runs, key=lambda one: -one.manifest.created.timestamp()):
        try:
            items = one.items()
            if ids := _matching(wanted, [item.id for item in items]):
                card = Scorecard(one, items)
                return card, [verdict for verdict in card.verdicts if verdict.item.id in ids]
            known.update(dict.fromkeys(item.id for item in items))
        except UsageError as error:
            skip(error)
    raise UsageError(
        f"There is no item {wanted!r} in {run or 'reports'}.{_near_matches(wanted, list(known))}"
    )


def _matching(wanted: str, ids: Sequence[str]) -> set[str]:
    """Whole parts of an id come first, or row 1 of a dataset could not be told from row 10."""
    starting = {one for one in ids if one.startswith(wanted)}
    return {one for one in starting if f"{one}.".startswith(f"{wanted}.")} or starting


def _near_matches(wanted: str, ids: Sequence[str]) -> str:
    from difflib import get_close_matches

    # Each id is cut to as many parts as were typed, so that a mistyped form is compared with forms.
    starts = (".".join(one.split(".")[: wanted.count(".") + 1]) for one in ids)
    spelling = {start[:100].lower(): start for start in starts}
    typed = wanted[:100].lower()
    near = get_close_matches(typed, spelling, n=20, cutoff=0.5)
    # Many forms are equally near, so those that start like the typed one come first.
    near = sorted(near, key=lambda one: [a != b for a, b in zip_longest(one, typed)])[:5]
    if near:
        return " Near matches:" + "".join(f"\n  {one_line(spelling[one][:200])}" for one in near)
    return f" An id looks like {one_line(ids[0][:200])}" if ids else ""


def _ambiguity(wanted: str, card: "Scorecard", verdicts: Sequence["Verdict"]) -> str:
    listed = {one_line(verdict.item.id[:200]): verdict.outcome for verdict in verdicts[:_MOST_LISTED]}
    width = max(map(len, listed))
    lines = [f"  {name:{width}}  {outcome}" for name, outcome in listed.items()]
    if len(verdicts) > _MOST_LISTED:
        lines.append(f"  and {len(verdicts) - _MOST_LISTED:,} more")
    return "\n".join([f"{wanted!r} matches {len(verdicts):,} items of {card.name}. Choose one:", *lines])


Paragraphs = Iterator[tuple[str, str]]
"""Texts, each with the margin that goes before its lines."""

# Raw text keeps a bar in the margin, so that a reply cannot pass for the verifier's words.
_PLAIN, _INDENTED, _RAW = "", "  ", "  | "


def _paragraphs(card: "Scorecard", detail: "Detail") -> Paragraphs:
    from ..reporting.detail import correct_explanation, supposition

    item = detail.verdict.item
    yield _PLAIN, item.id
    yield _PLAIN, f"{card.manifest.model}, in {card.run.folder}"
    yield from _section("Prompt")
    yield _RAW, item.prompt
    if supposed := supposition(item):
        yield from ((_PLAIN, ""), (_INDENTED, supposed))
    if not detail.attempts:
        yield from _verdict(detail.verdict)
    for attempt in detail.attempts:
        yield from _attempt(attempt)
    yield from _section(f"A correct answer: {item.rules.task.decision(detail.verdict.truth.satisfiable)}")
    yield from _explanation(item, correct_explanation(item))


def _section(title: str) -> Paragraphs:
    yield from ((_PLAIN, ""), (_PLAIN, title))


def _attempt(attempt: "Attempt") -> Paragraphs:
    reply = attempt.reply
    for title, text in ((f"Feedback round {reply.round}", attempt.feedback), ("Reasoning", reply.reasoning)):
        if text:
            yield from _section(title)
            yield _RAW, text
    yield from _section("Raw reply")
    yield _RAW, reply.text
    yield from _verdict(attempt.verdict)
    if attempt.decision:
        yield from _section(f"The model claimed: {attempt.decision}")
        if not attempt.claims:
            yield _INDENTED, "No explanation could be read."
    for explanation, aside in attempt.claims:
        yield from _explanation(attempt.verdict.item, explanation)
        if aside:
            yield _INDENTED, aside


def _verdict(verdict: "Verdict") -> Paragraphs:
    yield from _section(f"Verdict: {verdict.outcome}" + (f" ({verdict.fault})" if verdict.fault else ""))
    yield _INDENTED, verdict.reason or "The decision and the explanation are both correct."


def _explanation(item: Item, explanation: "Explanation") -> Paragraphs:
    entries = [str(link) for link in explanation.diagram]
    for number, terms in enumerate(explanation.world, 1):
        entries.append(f"Individual {number} is in {', '.join(terms) or 'no term'}")
    for number, (term, member, by) in enumerate(explanation.trace, 1):
        grounds = f"by statement {by}" if by else "as every term has a member"
        entries.append(f"{number}. x is {'in' if member else 'not in'} {term}, {grounds}")
    if explanation.remark:
        yield _INDENTED, explanation.remark
    marked = set(explanation.marked)
    for place, entry in enumerate(entries[:_MOST_ENTRIES]):
        yield _INDENTED, entry + "  <- at fault" * (place in marked)
    if len(entries) > _MOST_ENTRIES:
        yield _INDENTED, f"{len(entries) - _MOST_ENTRIES:,} more entries are in the raw reply."
    if explanation.picture and explanation.diagram:
        yield _INDENTED, "Laid flat, with a bar for each circle:"
        yield from ((_INDENTED, bar) for bar in _bars(item, explanation.picture))


def _bars(item: Item, picture: Sequence[Link]) -> Iterator[str]:
    """An Euler diagram laid flat: a column is a region, and a term's bar covers the regions inside it."""
    terms = terms_of(item.statements)
    regions = {tuple(term in individual for term in terms) for individual in realise(picture) or ()}

    def breaks(order: Sequence[tuple[bool, ...]]) -> int:
        return sum(a != b for left, right in pairwise(order) for a, b in zip(left, right, strict=True))

    columns = min(permutations(sorted(regions, reverse=True)), key=breaks)
    for place, term in enumerate(terms):
        yield "".join("#####" if region[place] else "....." for region in columns) + f"  {term[:40]}"


def _wrapped(margin: str, text: str, full: bool) -> Iterator[str]:
    from rich.console import Console
    from rich.text import Text

    kept = text if full else text[:_FIRST_CHARACTERS]
    # Only raw text may hold line breaks: a term with one must not start a line of its own.
    safe = printable(kept) if margin == _RAW else printable(kept).replace("\n", "\\n")
    for line in Text(safe).wrap(Console(), _WIDTH - len(margin), overflow="fold", tab_size=4):
        yield f"{margin}{line.plain}".rstrip()
    if len(kept) < len(text):
        yield f"  ({len(text) - len(kept):,} more characters; --full shows them)"
