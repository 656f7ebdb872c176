"""The reply format: how to write one, and its JSON schema."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from ..items.item import Item, Rules
from ..logic import RELATIONS, Link, Relation, Statement, Step, World, diagram_of, solve

_COPIED: dict[str, Relation] = {"A": "inside", "E": "disjoint", "I": "overlaps", "O": "overlaps"}


def write_reply(
    item: Item,
    satisfiable: bool,
    *,
    diagram: Iterable[Link] = (),
    world: World | None = None,
    trace: Iterable[Step] = (),
) -> str:
    shown = [link._asdict() for link in diagram] if item.rules.explain == "diagram" else world
    return json.dumps(
        {
            item.rules.explain: shown,
            "trace": [step._asdict() for step in trace],
            "decision": item.rules.task.decision(satisfiable),
        }
    )


def correct_reply(item: Item) -> str:
    claims = item.claims
    satisfiable, world, trace = solve(claims, empty_terms=item.rules.empty_terms)
    drawn = satisfiable and item.rules.explain == "diagram"
    diagram = diagram_of(world, [(a, b) for _, a, b in claims]) if drawn else ()
    return write_reply(item, satisfiable, diagram=diagram, world=world, trace=trace)


def copied_diagram(statements: Sequence[Statement]) -> list[Link]:
    """Each statement turned into a relation, with no thought for the others."""
    return [Link(a, b, _COPIED[mood]) for mood, a, b in statements]


def copied_world(statements: Sequence[Statement]) -> World:
    """Each statement turned into individuals, with no thought for the others."""
    copies = ({"E": [(a,), (b,)], "O": [(a,), (b,)]}.get(mood, [(a, b)]) for mood, a, b in statements)
    return tuple(individual for copy in copies for individual in copy)


def reply_schema(rules: Rules) -> dict[str, Any]:
    """Bare enough for every server's strict mode. Keys are generated in order, so the decision is last."""

    def record(**fields: object) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": fields,
            "required": list(fields),
            "additionalProperties": False,
        }

    def array(items: object) -> dict[str, Any]:
        return {"type": "array", "items": items}

    term = {"type": "string"}
    link = record(a=term, b=term, relation={"type": "string", "enum": list(RELATIONS)})
    return record(
        **{rules.explain: array(link if rules.explain == "diagram" else array(term))},
        trace=array(record(term=term, member={"type": "boolean"}, by={"type": "integer"})),
        decision={"type": "string", "enum": [rules.task.decision(True), rules.task.decision(False)]},
    )
