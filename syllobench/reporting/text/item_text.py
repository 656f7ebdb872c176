"""One item in the terminal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

from rich.console import Console
from rich.text import Text

from ...items.item import Item
from ...logic import Link, realise, terms_of
from ...scoring.judge import Verdict
from ...scoring.scorecard import Scorecard
from ..records.detail import Attempt, Shown, attempts_at, correct_answer
from .escaping import printable

_WIDTH = 80
_FIRST_CHARACTERS = 20_000
_MOST_ENTRIES = 400
_DEEPEST = 16

Paragraphs = Iterator[tuple[str, str]]
"""Texts, each with the margin that goes before its lines."""

# Raw text keeps a bar in the margin, so that a reply cannot pass for the verifier's words.
_PLAIN, _INDENTED, _RAW = "", "  ", "  | "


def item_lines(card: Scorecard, verdict: Verdict, *, full: bool) -> Iterator[str]:
    for margin, text in _paragraphs(card, verdict, full):
        yield from _wrapped(margin, text, full)


def _paragraphs(card: Scorecard, verdict: Verdict, full: bool) -> Paragraphs:
    item, attempts = verdict.item, next(attempts_at(card, [verdict]))
    yield _PLAIN, item.id
    condition = f" ({card.manifest.condition})" if card.manifest.condition else ""
    yield _PLAIN, f"{card.manifest.label}{condition}, in {card.run.folder}"
    for message in item.briefing.opening:
        if full or message["role"] == "system":
            yield from _section(f"Sent first, as the {message['role']}")
            yield _RAW, message["content"]
    if not full and (examples := sum(message["role"] == "assistant" for message in item.briefing.opening)):
        yield from _section(f"Worked examples sent before the prompt: {examples} (--full shows them)")
    yield from _section("Prompt")
    yield _RAW, item.prompt
    if not attempts:
        yield from _verdict(verdict)
    for attempt in attempts:
        yield from _attempt(attempt, full)
    decision, explanations = correct_answer(item, alone=True)
    yield from _section(f"A correct answer: {decision}")
    for shown in explanations:
        yield from _explanation(item, shown, full)


def _section(title: str) -> Paragraphs:
    yield from ((_PLAIN, ""), (_PLAIN, title))


def _attempt(attempt: Attempt, full: bool) -> Paragraphs:
    reply = attempt.reply
    for title, text in ((f"Feedback round {reply.round}", attempt.feedback), ("Reasoning", reply.reasoning)):
        if text:
            yield from _section(title)
            yield _RAW, text
    yield from _section("Raw reply")
    yield _RAW, reply.text
    yield from _verdict(attempt.verdict)
    item, decision = attempt.verdict.item, attempt.verdict.decision
    if decision:
        yield from _section(f"The model claimed: {decision}")
        if item.rules.explained and not attempt.shown:
            yield _INDENTED, "No explanation could be read."
    for shown in attempt.shown:
        yield from _explanation(item, shown, full)


def _verdict(verdict: Verdict) -> Paragraphs:
    explained = verdict.item.rules.explained
    both = "and the explanation are both" if explained else "is"
    outcome = verdict.outcome if explained else verdict.outcome.removesuffix("_unexplained")
    yield from _section(f"Verdict: {outcome}" + (f" ({verdict.fault})" if verdict.fault else ""))
    if verdict.fault_step:
        yield (
            _INDENTED,
            f"First fault: {verdict.fault_kind}, at step {verdict.fault_step} of {verdict.steps}.",
        )
    yield _INDENTED, verdict.reason or f"The decision {both} correct."


def _explanation(item: Item, shown: Shown, full: bool) -> Paragraphs:
    view = shown.view
    yield from ((_INDENTED, text) for text in (shown.aside, view.remark) if text)
    if view.gist:
        yield from ((_INDENTED, f"{entry}  <- at fault") for entry in view.gist)
        yield _INDENTED, f"All {len(view.entries):,} entries:"
    yield from _entries(shown, full)
    if view.picture and view.entries[0].relation:
        yield _INDENTED, "Laid flat, with a bar for each circle:"
        yield from ((_INDENTED, bar) for bar in _bars(item, view.picture))


def _entries(shown: Shown, full: bool) -> Paragraphs:
    """A long explanation is shown around its fault."""
    entries, marked = shown.view.entries, set(shown.view.marked)
    most = len(entries) if full else _MOST_ENTRIES
    start = max(0, min(min(marked, default=0) + 10, len(entries)) - most)
    if start:
        yield _INDENTED, f"({start:,} earlier entries; --full shows them)"
    # However deep the fault lies, the steps around it keep their indents.
    outdent = max(0, max([entries[place].depth for place in marked], default=0) - _DEEPEST + 4)
    mark = "  <- involved" if shown.view.gist else "  <- at fault"
    for place, entry in enumerate(entries[start : start + most], start):
        margin = _INDENTED * (1 + min(max(0, entry.depth - outdent), _DEEPEST))
        yield margin, f"{entry}{mark}" if place in marked else str(entry)
        if place in marked and entry.cites and 0 < entry.cites <= len(shown.about):
            yield margin + _INDENTED * 2, f"Statement {entry.cites}: {shown.about[entry.cites - 1]}"
    if (left := len(entries) - start - most) > 0:
        yield _INDENTED, f"({left:,} more entries; --full shows them)"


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
