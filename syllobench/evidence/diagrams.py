"""Several diagrams of the same premises. They show that nothing follows about the two outer terms."""

from collections.abc import Sequence
from typing import Annotated

from ..logic import MOODS, Fault, Link, Statement, check_diagram, makes_true, terms_of
from ..logic.relations import converse
from .diagram import DIAGRAM, WrittenLink
from .kind import Entries, Evidence, Terms, View

Content = Sequence[Sequence[Link]]
_MOST_SHOWN = 12


def outer_terms(premises: Sequence[Statement]) -> list[str]:
    """Those that occur once, in order of mention."""
    mentions = [term for premise in premises for term in premise.pair]
    return [term for term in terms_of(premises) if mentions.count(term) == 1]


def candidates(premises: Sequence[Statement]) -> list[Statement]:
    """The eight statements about the outer terms."""
    a, c = outer_terms(premises)
    return [Statement(mood, *pair) for mood in MOODS for pair in ((a, c), (c, a))]


def ruled_out(statements: Sequence[Statement], diagram: Sequence[Link]) -> set[Statement]:
    """The statements that the diagram makes false."""
    lies = {(a, b): relation for a, b, relation in diagram}
    lies |= {(b, a): converse(relation) for a, b, relation in diagram}
    return {one for one in statements if one.pair in lies and not makes_true(lies[one.pair], one.mood)}


class _Diagrams(Evidence[Content]):
    def read(self, part: list[list[WrittenLink]], terms: Terms) -> Content:
        return tuple([DIAGRAM.read(diagram, terms) for diagram in part])

    def write(self, content: Content) -> object:
        return list(map(DIAGRAM.write, content))

    def check(self, statements: Sequence[Statement], content: Content, _: bool) -> Fault | None:
        """A fault is `at` the diagram's position, then the entries within it."""
        conclusions = candidates(statements)
        standing = set(conclusions)
        for place, diagram in enumerate(content):
            if fault := check_diagram(statements, diagram):
                return fault._replace(reason=f"Diagram {place + 1}: {fault.reason}", at=(place, *fault.at))
            # Any relation between the outer terms makes some conclusion false.
            if not (false := ruled_out(conclusions, diagram)):
                outer = " and ".join(outer_terms(statements))
                return Fault("missing_pair", f"Diagram {place + 1} does not relate {outer}.", (place,))
            standing -= false
        if standing:
            first = min(standing, key=conclusions.index)
            return Fault("open_conclusion", f'"{first}" is true in every diagram, so it is not ruled out.')
        return None

    def views(self, statements: Sequence[Statement], content: Content, marked: tuple[int, ...]) -> list[View]:
        """The diagram at fault comes first."""
        shown = dict.fromkeys([*marked[:1], *range(min(len(content), _MOST_SHOWN))])
        return [
            view._replace(remark=f"Diagram {place + 1} of {len(content)}. {view.remark}".strip())
            for place in shown
            for view in DIAGRAM.views(
                statements, content[place], marked[1:] if (place,) == marked[:1] else ()
            )
        ]


Diagrams = Annotated[Entries[Entries[WrittenLink]] | None, _Diagrams()]
