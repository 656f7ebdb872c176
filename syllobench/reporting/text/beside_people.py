"""People's answers beside the models', as a table."""

from collections.abc import Sequence

from ...scoring.judge import Verdict
from ...scoring.measures import score
from ...scoring.people import Likeness, People, likeness
from ...scoring.scorecard import Scorecard
from ..records.keys import grouped
from ..records.people import likenesses
from .blocks import Block, Cell, Heading, Table

_NOTE = (
    "Percent of right decisions, with 95% intervals. r is Pearson's correlation with the people: by pair, of "
    "the share that is right; by answer, of how often each answer is given to each pair. The people's own r is "
    "between one half of them and the other. The solver's is what being right gives by itself."
)


def people_blocks(people: People, cards: Sequence[Scorecard]) -> list[Block]:
    groups, found = list(grouped(people.verdicts, "answer")), likenesses(people, cards)

    def row(name: str, verdicts: Sequence[Verdict], like: Likeness) -> list[Cell]:
        parts = grouped(verdicts, "answer")
        accuracies = [score(parts[key]).simple if key in parts else None for key in groups]
        correlations = [r and "{:.2f} ({:.2f} to {:.2f})".format(*r) for r in (like.by_pair, like.by_answer)]
        return [name, score(verdicts).simple, *accuracies, *correlations]

    rows = [
        row("people", people.verdicts, likeness(*people.halves)),
        row("the solver", people.solver, likeness(people.verdicts, people.solver)),
    ]
    for name, (card, like) in found.items():
        rows.append(row(f"{name} (incomplete)" if card.missing else name, card.verdicts, like))
    return [
        Heading(f"Beside {people.persons:,} people ({len(people.verdicts):,} answers, from {people.source})"),
        Table(("who", "all", *map(str, groups), "r by pair", "r by answer"), rows),
        _NOTE if found else f"{_NOTE} There is no run of --task {people.task.name} to set beside them.",
    ]
