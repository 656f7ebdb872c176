"""Makes the items that a spec describes."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import product

from ..errors import UsageError
from ..intake.dataset import read_dataset
from ..intake.words import read_words
from ..logic import Statement, term_key
from ..resources import DATASETS
from .item import Item, Rules
from .problem import Problem
from .prompts import rules_for
from .spec import MAX_ITEMS, ItemSpec
from .surfaces import SURFACES, Request
from .tasks import TASKS

_MAX_STATEMENTS = 10_000_000


def generate(spec: ItemSpec) -> list[Item]:
    rules = rules_for(spec)
    nouns = read_words(spec.words or DATASETS / "nouns.txt")
    problems, versions = _problems(spec), _versions(spec)
    copies = spec.repeats * len(versions)
    if (
        copies * len(problems) > MAX_ITEMS
        or copies * sum(len(p.statements) for p in problems) > _MAX_STATEMENTS
    ):
        raise UsageError(
            f"These settings make {copies * len(problems):,} items. A run holds at most {MAX_ITEMS:,} items "
            f"and {_MAX_STATEMENTS:,} statements."
        )
    cells = list(product(range(spec.repeats), versions, problems))
    if spec.limit and spec.limit < len(cells):
        cells = [cells[index] for index in sorted(spec.draw("limit").sample(range(len(cells)), spec.limit))]
    return [
        _item(spec, rules, nouns, problem, surface, belief, repeat)
        for repeat, (surface, belief), problem in cells
    ]


def count_items(spec: ItemSpec) -> int:
    """In one repeat, before any limit."""
    return len(_problems(spec)) * len(_versions(spec))


def _problems(spec: ItemSpec) -> Sequence[Problem]:
    if not spec.dataset:
        return TASKS[spec.task].problems(spec)
    rows = read_dataset(
        spec.dataset, spec.columns, empty_terms=spec.empty_terms, skip=spec.skip_unreadable, task=spec.task
    )
    return [Problem(row.id, row.statements) for row in rows]


def _versions(spec: ItemSpec) -> list[tuple[str, str | None]]:
    return [(surface, belief) for surface in spec.surfaces for belief in SURFACES[surface].beliefs]


def _item(
    spec: ItemSpec,
    rules: Rules,
    nouns: Sequence[str],
    problem: Problem,
    surface: str,
    belief: str | None,
    repeat: int,
) -> Item:
    place = f"{problem.form}.{belief or surface}.{repeat}"
    request = Request(problem, spec.draw(place), nouns, belief)
    for _ in range(100):
        names = SURFACES[surface].names(request)
        if len(set(map(term_key, names))) == len(names):
            break
    else:
        raise UsageError(
            f"The terms of {place} differ only in case, spaces or underscores: {', '.join(names)}."
        )
    name = dict(zip(request.terms, names, strict=True))
    statements = tuple([Statement(mood, name[a], name[b]) for mood, a, b in problem.statements])
    # A template of the user's may word two sets of rules alike, so the rules go into the digest too.
    asked = f"{spec.task} {spec.explain} {spec.empty_terms} {rules.prompt(statements)}"
    digest = sha256(asked.encode(errors="surrogatepass")).hexdigest()[:10]
    return Item(f"{place}.{digest}", surface, problem.form, statements, rules, repeat, problem.length, belief)
