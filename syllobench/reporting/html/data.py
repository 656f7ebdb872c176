"""What the page's scripts read: one block for each set of items, and one for each run's replies.

A block is unpacked only when its run is looked at. Within one, terms are given by number, so that an
explanation is stored once for all the items that share its shape.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from ...evidence import Entry
from ...items.item import PLAIN, Item
from ...logic import RELATIONS, Statement, terms_of
from ...scoring.judge import Verdict
from ...scoring.scorecard import Scorecard
from ..records.detail import Attempt, Shown, attempts_at, correct_answer
from ..records.report import Report
from ..text.escaping import printable
from .drawing import HEIGHT, WIDTH, draw
from .names import label, without_folders
from .packing import Glossary, columns, packed

Json = dict[str, Any]
_LONGEST_TERM = 80


def page_data(report: Report) -> tuple[Json, dict[str, str]]:
    """What is needed before a run is chosen, in the tables' order; and each packed block, by its element's id."""
    runs, blocks = [], {}
    sets: dict[Hashable, tuple[str, list[Glossary]]] = {}
    entrants = {
        card: profile.cards[0].name
        for profile in chain(*report.suites.values())
        for card in [*(part.card for part in profile.parts if part.card), *profile.cards]
    }
    for number, card in enumerate(dict.fromkeys([*entrants, *report.cards])):
        manifest, verdicts = card.manifest, card.verdicts
        # Runs that planned the same prompts can still differ in how many they asked, or in a file's labels.
        asked = manifest.rules, *[(one.item.id, one.truth, *one.item.tags.items()) for one in verdicts]
        if asked not in sets:
            glossaries = [Glossary(terms_of(one.item.statements)) for one in verdicts]
            sets[asked] = f"data-items-{len(sets)}", glossaries
            blocks[sets[asked][0]] = packed(_items(card, glossaries))
        items, glossaries = sets[asked]
        blocks[f"data-run-{number}"] = packed(_replies(card, glossaries))
        names = {"name": card.name, "model": manifest.label, "entrant": entrants.get(card, card.name)}
        runs.append(
            names | {"condition": label(manifest.condition or ""), "part": manifest.part, "items": items}
        )
    pairs = {relation: draw((0, 1, relation)) for relation in RELATIONS}
    return {"runs": runs, "pairs": pairs, "frame": [WIDTH, HEIGHT]}, blocks


class _Pool:
    """Each distinct explanation once."""

    def __init__(self) -> None:
        self.explanations: list[Json] = []
        self._places: dict[tuple[object, ...], int] = {}

    def add(self, shown: Shown, item: Item, glossary: Glossary) -> int:
        (kind, entries, picture, remark, marked, gist), aside, about = shown
        numbers = glossary.numbers

        def numbered(listed: Sequence[Entry]) -> tuple[object, ...]:
            return tuple([(one[0], tuple(map(number, one[1])), *one[2:]) for one in listed])

        def number(term: str) -> int | str:
            return numbers[term] if term in numbers else printable(term[:_LONGEST_TERM])

        links = sorted({(numbers[a], numbers[b], how) for a, b, how in picture})
        cited = entries and any(entry.cites for entry in entries) and about != item.statements
        explanation = {
            "kind": kind,
            "entries": numbered(entries),
            "gist": numbered(gist),
            "circles": draw(*links) if links else None,
            "remark": remark,
            "marked": marked,
            "aside": glossary.marked(aside),
            "about": _wordings(about, glossary) if cited else None,
        }
        place = self._places.setdefault(tuple(explanation.values()), len(self.explanations))
        if place == len(self.explanations):
            self.explanations.append(explanation)
        return place


def _wordings(statements: Sequence[Statement], glossary: Glossary) -> tuple[str, ...]:
    """A term that the item does not have is spelled out."""
    numbers = glossary.numbers
    places = {term: f"{{{numbers[term]}}}" if term in numbers else term for term in terms_of(statements)}
    return tuple([str(one.renamed(places)) for one in statements])


def _items(card: Scorecard, glossaries: Sequence[Glossary]) -> Json:
    manifest, pool = card.manifest, _Pool()
    correct: dict[tuple[object, ...], Json] = {}
    items = [_item(*one, pool, correct) for one in zip(card.verdicts, glossaries, strict=True)]
    groups = Counter(item["group"] for item in items)
    return {
        "explained": manifest.rules.explained,
        "mapMeans": manifest.task.map.means if manifest.task.map else "",
        "scale": manifest.task.scale,
        "concludes": manifest.task.offers.conclusion_last,
        "template": printable(manifest.template),
        "opening": [(one["role"], printable(one["content"])) for one in manifest.opening],
        "rarer": min(sorted(groups, reverse=True), key=groups.__getitem__) if len(groups) > 1 else None,
        "items": columns(items),
        "explanations": columns(pool.explanations),
    }


def _item(verdict: Verdict, glossary: Glossary, pool: _Pool, correct: dict[tuple[object, ...], Json]) -> Json:
    item, problem = verdict.item, verdict.problem
    statements = _wordings(item.statements, glossary)
    shape = item.form if glossary.complete else item.id, statements
    if shape not in correct:
        correct[shape] = _correct(_anonymous(item) if glossary.complete else item, pool)
    tags = {printable(name): printable(str(value)) for name, value in item.tags.items()}
    return {
        "id": printable(item.id),
        "form": printable(item.form),
        "nickname": item.task.map and item.task.map.nickname(problem),
        "place": item.task.map and item.task.map.place(problem),
        "surface": printable(item.surface),
        "variation": tags.pop("variation", PLAIN),
        "tags": tags,
        "terms": glossary.names,
        "statements": statements,
        "ownWords": bool(problem.text),
        "text": glossary.marked(item.text),
        "group": printable(verdict.truth.group),
        **correct[shape],
    }


def _anonymous(item: Item) -> Item:
    """With terms that no other word contains, so that its marked texts serve every item of its shape."""
    names = {term: f"Zq{number}qZ" for number, term in enumerate(terms_of(item.statements))}
    statements = tuple([one.renamed(names) for one in item.statements])
    return item._replace(problem=item.problem._replace(statements=statements))


def _correct(item: Item, pool: _Pool) -> Json:
    glossary, (decision, explanations) = Glossary(terms_of(item.statements)), correct_answer(item)
    return {
        "answer": glossary.marked(decision),
        "correct": [pool.add(one, item, glossary) for one in explanations],
    }


def _replies(card: Scorecard, glossaries: Sequence[Glossary]) -> Json:
    """Every try in order. Each item has at least one, and its first has the round 0."""
    pool, tries, awaited = _Pool(), [], card.agenda.awaiting_feedback
    verdicts = card.verdicts
    for verdict, attempts, glossary in zip(verdicts, attempts_at(card, verdicts), glossaries, strict=True):
        tries += [_attempt(attempt, pool, glossary) for attempt in attempts]
        if not attempts:
            reason = printable(without_folders(verdict.reason or ""))
            tries.append({"round": 0, "outcome": verdict.outcome, "fault": verdict.fault, "reason": reason})
        elif due := awaited.get(verdict.item.id):
            tries.append({"round": due, "outcome": "missing", "reason": "This round has no reply yet."})
    return {"attempts": columns(tries), "explanations": columns(pool.explanations)}


def _attempt(attempt: Attempt, pool: _Pool, glossary: Glossary) -> Json:
    reply, verdict, explanations, feedback = attempt
    return {
        "round": reply.round,
        "outcome": verdict.outcome,
        "fault": verdict.fault,
        "kind": verdict.fault_kind if verdict.fault_kind != verdict.fault else None,
        "reason": glossary.marked(verdict.reason),
        "decision": glossary.marked(verdict.decision),
        "claims": [pool.add(shown, verdict.item, glossary) for shown in explanations],
        "text": glossary.marked(reply.text),
        "reasoning": glossary.marked(reply.reasoning),
        "feedback": glossary.marked(feedback),
    }
