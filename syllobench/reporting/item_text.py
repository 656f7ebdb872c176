"""One item in the terminal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from rich.console import Console
from rich.text import Text

from ..items.item import Item
from ..logic import Link, realise, terms_of
from ..scoring.judge import Verdict
from ..scoring.scorecard import Scorecard
from .detail import Attempt, Detail, Explanation, correct_explanation, details, supposition
from .escaping import printable

_WIDTH = 80
_FIRST_CHARACTERS = 20_000
_MOST_ENTRIES = 400

Paragraphs = Iterator[tuple[str, str]]
"""Texts, each with the margin that goes before its lines."""

# Raw text keeps a bar in the margin, so that a reply cannot pass for the verifier's words.
_PLAIN, _INDENTED, _RAW = "", "  ", "  | "


def item_lines(card: Scorecard, verdict: Verdict, *, full: bool) -> Iterator[str]:
    for margin, text in _paragraphs(card, next(details(card, [verdict]))):
        yield from _wrapped(margin, text, full)


def _paragraphs(card: Scorecard, detail: Detail) -> Paragraphs:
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


def _attempt(attempt: Attempt) -> Paragraphs:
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


def _verdict(verdict: Verdict) -> Paragraphs:
    yield from _section(f"Verdict: {verdict.outcome}" + (f" ({verdict.fault})" if verdict.fault else ""))
    yield _INDENTED, verdict.reason or "The decision and the explanation are both correct."


def _explanation(item: Item, explanation: Explanation) -> Paragraphs:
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
    kept = text if full else text[:_FIRST_CHARACTERS]
    # Only raw text may hold line breaks: a term with one must not start a line of its own.
    safe = printable(kept) if margin == _RAW else printable(kept).replace("\n", "\\n")
    for line in Text(safe).wrap(Console(), _WIDTH - len(margin), overflow="fold", tab_size=4):
        yield f"{margin}{line.plain}".rstrip()
    if len(kept) < len(text):
        yield f"  ({len(text) - len(kept):,} more characters; --full shows them)"
