"""The JSON that the page's scripts read: one block for each set of items, and one for each run's replies.

A block is parsed only when its run is looked at. Within one, terms are given by number, so that an
explanation is stored once for all the items that share its shape.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...items.item import Item
from ...logic import FORMS, RELATIONS, terms_of
from ...scoring.scorecard import Scorecard
from ..detail import _OUTCOME_NAMES, Attempt, Shown, correct_answer, details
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
        "outcomes": _OUTCOME_NAMES,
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

    def add(self, shown: Shown, numbers: dict[str, int]) -> tuple[int, str]:
        def number(term: str) -> int | str:
            return numbers[term] if term in numbers else printable(term[:_LONGEST_TERM])

        kind, listed, picture, remark, marked, _ = shown.view
        entries = tuple([(entry.wording, tuple(map(number, entry.terms)), *entry[2:]) for entry in listed])
        circles = (
            draw([(numbers[a], numbers[b], relation) for a, b, relation in picture]) if picture else None
        )
        place = self._places.setdefault((kind, entries, circles, remark, marked), len(self.explanations))
        if place == len(self.explanations):
            self.explanations.append(
                {"kind": kind, "entries": entries, "circles": circles, "remark": remark, "marked": marked}
            )
        return place, printable(shown.aside)


def _numbers(item: Item) -> dict[str, int]:
    return {term: number for number, term in enumerate(terms_of(item.statements))}


def _items(card: Scorecard) -> Json:
    task, pool, items = card.manifest.task, _Pool(), []
    for verdict in card.verdicts:
        item, numbers = verdict.item, _numbers(verdict.item)
        places = {term: f"{{{number}}}" for term, number in numbers.items()}
        decision, explanations = correct_answer(item)
        items.append(
            _present(
                id=printable(item.id),
                form=printable(item.form),
                surface=printable(item.surface),
                size=item.tags[task.scale.tag] if task.scale else None,
                terms=[printable(term) for term in numbers],
                statements=[str(one.renamed(places)) for one in item.statements],
                text=printable(item.text),
                group=printable(verdict.truth.group),
                answer=printable(decision),
                correct=[pool.add(shown, numbers) for shown in explanations],
            )
        )
    groups = Counter(item["group"] for item in items)
    return {
        "layout": "forms" if all(item["form"] in FORMS for item in items) else "cells",
        "scale": task.scale and task.scale.label,
        "template": printable(card.manifest.template),
        "opening": [(one["role"], printable(one["content"])) for one in card.manifest.opening],
        "rarer": min(sorted(groups, reverse=True), key=groups.__getitem__) if len(groups) > 1 else None,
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
    reply, verdict, explanations, feedback = attempt
    return _present(
        outcome=verdict.outcome,
        fault=verdict.fault,
        reason=verdict.reason and printable(verdict.reason),
        decision=verdict.decision and printable(verdict.decision),
        claims=[pool.add(shown, numbers) for shown in explanations],
        text=printable(reply.text),
        reasoning=reply.reasoning and printable(reply.reasoning),
        feedback=feedback and printable(feedback),
    )


def _present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
