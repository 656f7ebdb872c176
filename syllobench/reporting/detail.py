"""What one item shows, on the page and in the terminal: each reply, what it claims, and a correct answer."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

from pydantic import ValidationError

from ..items.item import Item
from ..items.prompts import feedback_prompt
from ..logic import Link, Relation, Step, World, diagram_of, realise, solve, terms_of
from ..scoring.explanations import Terms, check_explanation, read_diagram, read_individuals, read_trace
from ..scoring.judge import Outcome, Verdict, judge
from ..scoring.reading import read_reply
from ..scoring.scorecard import Scorecard
from ..subjects.protocol import Reply

OUTCOME_NAMES: dict[Outcome, str] = {
    "right_explained": "Right, and explained",
    "right_unexplained": "Right, for a wrong reason",
    "wrong_explained": "Wrong, though explained",
    "wrong_unexplained": "Wrong",
    "unreadable": "Unreadable",
    "missing": "Missing",
}
MOST_CIRCLES = 3


class Explanation(NamedTuple):
    """A `diagram`, `individuals` or a `trace`, with the field for its kind filled in."""

    kind: str
    diagram: Sequence[Link] = ()
    world: World = ()
    trace: Sequence[Step] = ()
    picture: Sequence[Link] = ()
    """How every pair of the item's terms lies, when one drawing can show them all."""
    remark: str = ""
    marked: tuple[int, ...] = ()
    """The positions of the entries that the verifier objects to."""


class Claim(NamedTuple):
    explanation: Explanation
    aside: str = ""
    """For an explanation that was not the one scored: why not, and what is wrong with it."""


class Attempt(NamedTuple):
    reply: Reply
    verdict: Verdict
    decision: str | None
    claims: list[Claim]
    feedback: str | None
    """What the model was told before this try."""


class Detail(NamedTuple):
    verdict: Verdict
    attempts: list[Attempt]


def details(card: Scorecard, verdicts: Sequence[Verdict]) -> Iterator[Detail]:
    replies: dict[str, list[Reply]] = {verdict.item.id: [] for verdict in verdicts if verdict.answered}
    for reply in card.run.replies():
        # As in scoring, the first reply of each round stands.
        if not reply.error and reply.id in replies and reply.round == len(replies[reply.id]):
            replies[reply.id].append(reply)
    tries = 1 + card.manifest.sampling.feedback
    for verdict in verdicts:
        yield Detail(verdict, list(_attempts(verdict, replies.get(verdict.item.id, [])[:tries])))


def correct_explanation(item: Item) -> Explanation:
    claims = item.claims
    satisfiable, world, trace = solve(claims, empty_terms=item.rules.empty_terms)
    if not satisfiable:
        clashing = "premises and a false conclusion" if item.rules.task.negates_last else "statements"
        remark = f"The {clashing} cannot hold together, so there is nothing to draw. This trace shows why."
        return Explanation("trace", trace=trace, remark=remark)
    if item.rules.explain == "individuals":
        return _individuals(item, world)
    terms = terms_of(claims)
    related = dict.fromkeys((a, b) for _, a, b in claims)
    links = diagram_of(world, related)
    if len(terms) > MOST_CIRCLES:
        return _diagram(item, links)
    return Explanation("diagram", links, picture=diagram_of(world, combinations(terms, 2)))


def supposition(item: Item) -> str | None:
    """What a reader must know to follow an explanation of validity."""
    if not item.rules.task.negates_last:
        return None
    claims = item.claims
    return f'Explanations suppose the conclusion false, so statement {len(claims)} becomes "{claims[-1]}"'


def _attempts(verdict: Verdict, replies: Sequence[Reply]) -> Iterator[Attempt]:
    item, feedback = verdict.item, None
    for reply in replies:
        if reply.round:
            if not verdict.reason:
                return
            feedback, verdict = feedback_prompt(verdict.reason), judge(item, reply.text, reply.finish)
        decided, answers, _ = read_reply(reply.text, item.rules.task.decide, reply.finish)
        if decided is None:
            yield Attempt(reply, verdict, None, [], feedback)
        else:
            claims = list(
                _claims(
                    verdict,
                    decided == item.rules.task.decision(True),
                    [answer for answer in answers if answer],
                )
            )
            yield Attempt(reply, verdict, decided, claims, feedback)


def _claims(verdict: Verdict, decided: bool, answers: Sequence[dict[str, Any]]) -> Iterator[Claim]:
    """The explanation that backs the model's own decision, then the one that was scored, if they differ."""
    item, rules = verdict.item, verdict.item.rules
    backing, scored = (rules.explain if sat else "trace" for sat in (decided, verdict.truth.satisfiable))
    for kind in dict.fromkeys((backing, scored)):
        may_be_empty = kind == "individuals" and rules.empty_terms
        offered = [one for one in answers if one.get(kind) or (may_be_empty and one.get(kind) == [])]
        if not offered:
            continue
        flaws = [(one, check_explanation(one, kind, item.claims, rules.empty_terms)) for one in offered]
        # Of several explanations, the one to show is the one that fails.
        answer, flaw = next((pair for pair in flaws if pair[1]), flaws[0])
        aside = f'Not scored, since the true answer calls for "{scored}". {flaw.reason if flaw else ""}'
        explanation = _read(item, kind, answer[kind])._replace(marked=flaw.at if flaw else ())
        yield Claim(explanation, aside if kind != scored else "")


def _read(item: Item, kind: str, part: object) -> Explanation:
    terms = Terms(item.statements)
    try:
        if kind == "diagram":
            return _diagram(item, read_diagram(part, terms))
        if kind == "individuals":
            return _individuals(item, read_individuals(part, terms))
        return Explanation(kind, trace=read_trace(part, terms))
    except ValidationError:
        return Explanation(kind, remark="It is not in the form that was asked for. See the raw reply.")


def _diagram(item: Item, links: Sequence[Link]) -> Explanation:
    terms = terms_of(item.statements)
    place = {term: str(number) for number, term in enumerate(terms)}
    if any(a not in place or b not in place for a, b, _ in links):
        why = "It names something that is not a term"
    elif len(terms) > MOST_CIRCLES:
        why = "Circles cannot show every diagram of more than three terms"
    elif not _realisable(frozenset([(place[a], place[b], relation) for a, b, relation in links])):
        why = "No sets can lie like this all at once"
    elif len({frozenset((a, b)) for a, b, _ in links if a != b}) < comb(len(terms), 2):
        why = "It does not say how every pair lies"
    else:
        return Explanation("diagram", links, picture=[link for link in links if link.a != link.b])
    return Explanation("diagram", links, remark=f"{why}, so it is shown pair by pair.")


@lru_cache(maxsize=2048)
def _realisable(links: frozenset[tuple[str, str, Relation]]) -> bool:
    return realise(map(Link._make, links)) is not None


def _individuals(item: Item, world: World) -> Explanation:
    terms = terms_of(item.statements)
    if not world:
        return Explanation("individuals", remark="A world with nobody in it.")
    # A circle cannot be empty.
    drawable = len(terms) <= MOST_CIRCLES and set(terms) == {term for one in world for term in one}
    picture = diagram_of(world, combinations(terms, 2)) if drawable else ()
    return Explanation("individuals", world=world, picture=picture)
