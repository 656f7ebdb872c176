"""What a dataset's own labels say of logic and of belief, and whether the solver agrees."""

import logging
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from ..logic import Statement, decide, shape_of
from .table import column_key

Asked = Literal["valid", "satisfiable"]
"""What a model is asked of each row."""

_FLAG = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MEANING = {
    **dict.fromkeys(("valid", "entailment"), "valid"),
    **dict.fromkeys(("invalid", "notvalid", "nonentailment", "notentailment"), "invalid"),
    **dict.fromkeys(("satisfiable", "sat", "consistent"), "satisfiable"),
    **dict.fromkeys(("unsatisfiable", "unsat", "inconsistent", "contradiction"), "unsatisfiable"),
    "neutral": "neutral",
}
_BELIEVED = {"believable": True, "plausible": True, "unbelievable": False, "implausible": False}
_AGREES = {"congruent": True, "consistent": True, "incongruent": False, "inconsistent": False}
_OF_THE_CONCLUSION = {"belief", "believable", "believability", "plausible", "plausibility"}
_OF_AGREEMENT = {"congruent", "congruence", "congruency"}
_BELIEF_TAGS = {"content", "contenttype", "belieftype", *_OF_THE_CONCLUSION, *_OF_AGREEMENT}


class Finding(NamedTuple):
    """What the solver finds of an argument."""

    valid: bool
    satisfiable: bool

    def __str__(self) -> str:
        return f"{self.label(three_way=False)} and {'satisfiable' if self.satisfiable else 'unsatisfiable'}"

    def label(self, three_way: bool) -> str:
        if not three_way:
            return "valid" if self.valid else "invalid"
        return "entailment" if self.valid else "neutral" if self.satisfiable else "contradiction"

    def agrees(self, label: str) -> bool:
        satisfiable = "satisfiable" if self.satisfiable else "unsatisfiable"
        return label in (self.label(three_way=False), self.label(three_way=True), satisfiable)


def finding_on(statements: Sequence[Statement], empty_terms: bool) -> Finding:
    """The rows of a dataset have few shapes between them, so each is solved once."""
    return _solved(shape_of(statements), empty_terms)


@lru_cache(maxsize=4096)
def _solved(statements: tuple[Statement, ...], empty_terms: bool) -> Finding:
    counter_example = decide([*statements[:-1], statements[-1].negated()], empty_terms=empty_terms)
    return Finding(not counter_example, decide(statements, empty_terms=empty_terms))


@lru_cache(maxsize=256)
def label_key(text: str) -> str:
    """A sign may turn a label round, as in "¬valid" and "-1", so only what parts its words is dropped."""
    return re.sub(r"(?<=[a-z])[\s_-]+(?=[a-z])", "", text.lower().rstrip("."))


def read_label(text: str, asked: Asked) -> str | None:
    """One of the five labels, or None if it is none of them. A bare yes or no answers what is asked."""
    bare = label_key(text)
    if bare in _FLAG:
        yes, no = ("valid", "invalid") if asked == "valid" else ("satisfiable", "unsatisfiable")
        return yes if _FLAG[bare] else no
    return _MEANING.get(bare)


def hint_at_empty_terms(labelled: Sequence[tuple[Sequence[Statement], str]], empty_terms: bool) -> None:
    """Says so if fewer of these arguments would disagree with their labels under the other reading."""
    now, otherwise = (
        sum(not finding_on(statements, reading).agrees(label) for statements, label in labelled)
        for reading in (empty_terms, not empty_terms)
    )
    if otherwise < now:
        option, reading = ("Without", "have members") if empty_terms else ("With", "may be empty")
        count = f"only {otherwise:,}" if otherwise else "none"
        logging.getLogger(__name__).warning(
            f"{option} --empty-terms, {count} would disagree: the labels assume that terms {reading}."
        )


def belief_tag(tags: Mapping[str, object]) -> str | None:
    return next((name for name in tags if column_key(name) in _BELIEF_TAGS), None)


def belief_helps(tags: Mapping[str, object], upheld: bool | None) -> bool | None:
    """Whether belief points to the right answer. `upheld` is whether logic upholds the conclusion."""
    for name, tag in tags.items():
        if (key := column_key(name)) not in _BELIEF_TAGS:
            continue
        value = str(tag).lower()
        if (agrees := _AGREES.get(value, _FLAG.get(value) if key in _OF_AGREEMENT else None)) is not None:
            return agrees
        believed = _BELIEVED.get(value, _FLAG.get(value) if key in _OF_THE_CONCLUSION else None)
        if believed is not None and upheld is not None:
            return believed == upheld
    return None
