"""The JSON that the page's scripts read: one block for each set of items, and one for each run's replies.

A block is parsed only when its run is looked at. Within one, terms are given by number, so that an
explanation is stored once for all the items that share its shape.
"""

from collections.abc import Sequence
from typing import Any

from ...items.item import Item
from ...logic import FORMS, MOODS, RELATIONS, Link, Statement, terms_of
from ...scoring.scorecard import Scorecard
from ..detail import OUTCOME_NAMES, Attempt, Explanation, correct_explanation, details, supposition
from ..escaping import printable
from .drawing import HEIGHT, WIDTH, draw
from .names import label, without_folders

Json = dict[str, Any]
_LONGEST_TERM = 80


def page_data(cards: Sequence[Scorecard]) -> dict[str, Json]:
    """Each block, by the id of its element."""
    blocks = {"data-page": _vocabulary()}
    runs = blocks["data-page"]["runs"] = []
    sets: dict[str, str] = {}
    for number, card in enumerate(cards):
        items = sets.setdefault(card.manifest.digest, f"data-items-{len(sets)}")
        if items not in blocks:
            blocks[items] = _items(card)
        blocks[f"data-run-{number}"] = _replies(card)
        runs.append({"name": card.name, "model": label(card.manifest.model), "items": items})
    return blocks


def _vocabulary() -> Json:
    return {
        "outcomes": OUTCOME_NAMES,
        "statements": {mood: str(Statement(mood, "{0}", "{1}")) for mood in MOODS},
        "links": {relation: str(Link("{0}", "{1}", relation)) for relation in RELATIONS},
        "pairs": {relation: draw([(0, 1, relation)]) for relation in RELATIONS},
        "frame": [WIDTH, HEIGHT],
        "figures": {
            form.figure: ", ".join(f"{a}\u2013{b}" for _, a, b in form.statements())
            for form in FORMS.values()
        },
    }


class _Pool:
    """Each distinct explanation once."""

    def __init__(self) -> None:
        self.explanations: list[Json] = []
        self._places: dict[tuple[object, ...], int] = {}

    def add(self, explanation: Explanation, numbers: dict[str, int]) -> int:
        def number(term: str) -> int | str:
            return numbers[term] if term in numbers else printable(term[:_LONGEST_TERM])

        kind, diagram, world, trace, picture, remark, marked = explanation
        entries = (
            *[(number(a), number(b), relation) for a, b, relation in diagram],
            *[tuple(map(number, individual)) for individual in world],
            *[(number(term), member, by) for term, member, by in trace],
        )
        circles = (
            draw([(numbers[a], numbers[b], relation) for a, b, relation in picture]) if picture else None
        )
        place = self._places.setdefault((kind, entries, circles, remark, marked), len(self.explanations))
        if place == len(self.explanations):
            self.explanations.append(
                {"kind": kind, "entries": entries, "circles": circles, "remark": remark, "marked": marked}
            )
        return place


def _numbers(item: Item) -> dict[str, int]:
    return {term: number for number, term in enumerate(terms_of(item.statements))}


def _items(card: Scorecard) -> Json:
    spec, pool, items = card.manifest.spec, _Pool(), []
    for verdict in card.verdicts:
        item, numbers = verdict.item, _numbers(verdict.item)
        items.append(
            _present(
                id=printable(item.id),
                form=printable(item.form),
                surface=printable(item.surface),
                length=item.length,
                terms=[printable(term) for term in numbers],
                statements=[(mood, numbers[a], numbers[b]) for mood, a, b in item.statements],
                supposition=printable(supposition(item) or "") or None,
                satisfiable=verdict.truth.satisfiable,
                correct=pool.add(correct_explanation(item), numbers),
            )
        )
    task = card.manifest.rules.task
    return {
        "layout": "dataset" if spec.dataset else "chains" if spec.lengths else "forms",
        "template": printable(card.manifest.template),
        "decisions": {"true": task.decision(True), "false": task.decision(False)},
        "items": items,
        "explanations": pool.explanations,
    }


def _replies(card: Scorecard) -> Json:
    pool, results = _Pool(), []
    for verdict, attempts in details(card, card.verdicts):
        numbers = _numbers(verdict.item)
        tries = [_attempt(attempt, pool, numbers) for attempt in attempts]
        if not tries:
            reason = printable(without_folders(verdict.reason or ""))
            tries = [{"outcome": verdict.outcome, "fault": verdict.fault, "reason": reason}]
        results.append(tries)
    return {"results": results, "explanations": pool.explanations}


def _attempt(attempt: Attempt, pool: _Pool, numbers: dict[str, int]) -> Json:
    reply, verdict, decision, claims, feedback = attempt
    return _present(
        outcome=verdict.outcome,
        fault=verdict.fault,
        reason=verdict.reason and printable(verdict.reason),
        decision=decision,
        claims=[(pool.add(explanation, numbers), printable(aside)) for explanation, aside in claims],
        text=printable(reply.text),
        reasoning=reply.reasoning and printable(reply.reasoning),
        feedback=feedback and printable(feedback),
    )


def _present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
