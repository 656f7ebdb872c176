"""Makes the items that a spec describes."""

import json
from collections.abc import Hashable, Sequence
from functools import partial
from hashlib import sha256

from ..draw import Draw
from ..english.terms import quoted, spelled_as_complement
from ..errors import UsageError
from ..intake.bulk import no_collection
from ..intake.words import read_words
from ..logic import shape_of, term_key, terms_of
from ..resources import DATASETS
from ..tasks import Problem, Recipe, task_named
from .curriculum import Curriculum
from .examples import evenly, example_problems, worked_examples
from .item import PLAIN, Briefing, Cell, Item, Message
from .prompts import template_for
from .spec import MAX_ITEMS, ItemSpec, rules_for
from .surfaces import OWN, SURFACES, TRAINING, Naming
from .variations import DISTRACTORS, Context, fitting, varied

_MAX_STATEMENTS = 10_000_000


class Maker:
    """Makes a spec's problems once, and items of them on demand."""

    @no_collection()
    def __init__(self, spec: ItemSpec) -> None:
        self._spec, self._task = spec, task_named(spec.task)
        kinds = {surface == TRAINING for surface in spec.surfaces}
        self._recipes = {training: spec.recipe(training=training) for training in kinds}
        self._problems = {
            training: _picked(self._task.problems(one), spec.forms) for training, one in self._recipes.items()
        }
        self._nouns = read_words(spec.words or DATASETS / "nouns.txt")
        self._grid = [
            (name, belief, problem)
            for name in spec.surfaces
            for belief in SURFACES[name].beliefs
            for problem in self._problems[name == TRAINING]
        ]
        problems = [problem for made in self._problems.values() for problem in made]
        compound = any(one.compound for problem in problems for one in problem.statements)
        if compound and (word := next(filter(spelled_as_complement, self._nouns), None)):
            raise UsageError(f"{spec.words}: in these items {quoted(word)} would be read as a complement.")
        rules = rules_for(self._task, spec.explain, spec.empty_terms, compound)
        rules = rules._replace(variant=self._task.variant(problems))
        self._plain = Briefing(self._task, rules, template_for(self._task, rules, spec.prompt))
        self._examples = example_problems(self._plain, self.recipe, spec.shots) if spec.shots else []
        self._variations = fitting(spec.variations, self._task, rules, spec.surfaces, problems)
        self._askings = spec.samples * (1 + len(self._variations))

    @property
    def recipe(self) -> Recipe:
        """The benchmark's, unless all the items are for training."""
        return self._recipes[min(self._recipes)]

    def count(self) -> int:
        """The items in one repeat, before any limit."""
        return self._askings * len(self._grid)

    @no_collection()
    def items(self, repeats: int | None = None) -> list[Item]:
        """All that the spec asks for, or would with this many repeats."""
        spec, repeats = self._spec, repeats or self._spec.repeats
        statements = self._askings * repeats * sum(len(problem.statements) for *_, problem in self._grid)
        if repeats * self.count() > MAX_ITEMS or statements > _MAX_STATEMENTS:
            raise UsageError(
                f"These settings make {repeats * self.count():,} items. A run holds at most {MAX_ITEMS:,} "
                f"items and {_MAX_STATEMENTS:,} statements."
            )
        cells = [Cell(repeat, *place) for repeat in range(repeats) for place in self._grid]
        if spec.limit and spec.limit < len(cells):
            cells = [cells[index] for index in sorted(self._sample(cells, spec.limit))]
        if TRAINING in spec.surfaces:
            draw = self._recipes[True].draw("curriculum")
            curriculum = Curriculum(self._task, self._plain.rules, self._problems[True], draw, spec.stratify)
            training = curriculum.arrange([cell for cell in cells if cell.surface == TRAINING], repeats)
            cells = [cell for cell in cells if cell.surface != TRAINING] + training
        return self.items_for(cells)

    def items_for(self, cells: Sequence[Cell], opening: tuple[Message, ...] | None = None) -> list[Item]:
        """`opening` is that of the run which they are to join."""
        spec, problems = self._spec, [self._named(cell) for cell in cells]
        briefing = self._plain._replace(opening=self._opening(problems) if opening is None else opening)
        # A template of the user's may word two sets of rules alike, so the rules go into the digest too.
        before = json.dumps(briefing.opening) if briefing.opening else ""
        common = sha256(f"{before}{spec.task} {briefing.rules.explain} {spec.empty_terms} ".encode())
        shown = {shape_of(example.statements) for example in self._examples}
        items = []
        for cell, plain in zip(cells, problems, strict=True):
            if shown and shape_of(plain.statements) in shown:
                plain = plain._replace(tags={**plain.tags, "shown": "yes"})
            for variation in (PLAIN, *self._variations):
                place, problem = self._asked(cell, plain, variation)
                item = Item("", cell.surface, problem, briefing, problem.listing(), cell.repeat)
                digest = common.copy()
                digest.update(item.prompt.encode(errors="surrogatepass"))
                items.append(Item(f"{place}.{digest.hexdigest()[:10]}", *item[1:]))
        if spec.samples == 1:
            return items
        return [_sample_of(item, number) for number in range(1, spec.samples + 1) for item in items]

    def _sample(self, cells: Sequence[Cell], limit: int) -> list[int]:
        draw = self.recipe.draw("limit")
        if not (self._spec.stratify or self._task.offers.stratified):
            return draw.sample(range(len(cells)), limit)
        together: dict[Hashable, list[int]] = {}
        for index, cell in enumerate(cells):
            together.setdefault((cell.repeat, cell.surface, cell.problem.cluster), []).append(index)

        def kind(unit: list[int]) -> Hashable:
            problems, scale = [cells[index].problem for index in unit], self._task.scale
            groups = frozenset(self._task.truth(problem, self._plain.rules).group for problem in problems)
            return groups, scale and problems[0].tags.get(scale.tag)

        units = evenly(draw.shuffled(list(together.values())), kind, limit)
        return [index for unit in units for index in unit][:limit]

    def _named(self, cell: Cell) -> Problem:
        _, surface, belief, problem = cell
        if surface == OWN:
            return problem
        # The problems of a family share their names, so that they differ only where their logic does.
        draw = self._recipes[surface == TRAINING].draw(f"{problem.cluster}.{belief or surface}.{cell.repeat}")
        terms = terms_of(problem.statements)
        statements = (
            self._task.beliefs.believed(problem) if belief and self._task.beliefs else problem.statements
        )
        naming = Naming(problem.form, statements, terms, draw, self._nouns, belief)
        for _ in range(100):
            names = SURFACES[surface].names(naming)
            if len(set(map(term_key, names))) == len(names):
                break
        else:
            raise UsageError(
                f"The terms of {_place(cell)} differ only in case, spaces or underscores: {', '.join(names)}."
            )
        name = dict(zip(terms, names, strict=True))
        renamed = tuple([one.renamed(name) for one in problem.statements])
        tags = {**problem.tags, "belief": belief} if belief else problem.tags
        return Problem(problem.form, renamed, tags, *problem[3:])

    def _asked(self, cell: Cell, plain: Problem, variation: str) -> tuple[str, Problem]:
        """The start of the item's id, and its problem."""
        if variation == PLAIN:
            return _place(cell), plain
        # A family, and both versions of a belief, are varied alike.
        draw = self._recipes[cell.surface == TRAINING].draw(
            plain.cluster, cell.surface, cell.repeat, variation
        )
        context = Context(self._task, self._plain.rules, draw, partial(self._new_terms, cell, plain, draw))
        return f"{_place(cell)}.{variation}", varied(plain, variation, context)

    def _new_terms(self, cell: Cell, plain: Problem, draw: Draw) -> list[str]:
        """Names in the style of the surface that the problem does not use."""
        taken = set(map(term_key, terms_of(plain.statements)))
        surface = "words" if cell.belief or cell.surface == OWN else cell.surface
        unnamed = tuple(map(str, range(len(taken) + DISTRACTORS)))
        names = SURFACES[surface].names(Naming(plain.form, (), unnamed, draw, self._nouns, None))
        return [name for name in names if term_key(name) not in taken][-DISTRACTORS:]

    def _opening(self, problems: Sequence[Problem]) -> tuple[Message, ...]:
        spec = self._spec
        opening = [{"role": "system", "content": spec.system}] if spec.system else []
        if spec.shots:
            taken = {term_key(term) for problem in problems for term in terms_of(problem.statements)}
            opening += worked_examples(self._plain, self._examples, taken)
        return tuple(opening)


def _picked(problems: Sequence[Problem], names: Sequence[str]) -> Sequence[Problem]:
    """Those that are named, by form or by family; or all, if none is."""
    wanted = set(names)
    picked = [one for one in problems if one.form in wanted or one.family in wanted]
    if unknown := wanted.difference(*[(one.form, one.family) for one in picked]):
        raise UsageError(
            f"Unknown --form {min(unknown)!r}. With these settings the names run from "
            f"{problems[0].form} to {problems[-1].form}."
        )
    return picked or problems


def _place(cell: Cell) -> str:
    return f"{cell.problem.form}.{cell.belief or cell.surface}.{cell.repeat}"


def _sample_of(item: Item, number: int) -> Item:
    """The first keeps its id, so that a run pairs with one that has fewer samples."""
    problem = item.problem._replace(tags={**item.tags, "sample": number})
    return item._replace(id=f"{item.id}-{number}" if number > 1 else item.id, problem=problem)
