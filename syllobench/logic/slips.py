"""Names the slip in a step that the verifier has already refused. No score depends on the name."""

from collections.abc import Container

from .faults import Slip
from .meaning import grounds_for, ruled_out
from .statements import Fact, Statement, facts_of, terms_of


def slip_in(fact: Fact, cited: Statement, known: Container[Fact]) -> Slip | None:
    """Why a fact does not follow from the cited statement and the known facts, where the logic can tell."""
    term, member = fact
    if term not in terms_of([cited]):
        return "unrelated_statement"
    if takes_some_as_all(fact, cited, known):
        return "some_as_all"
    if _runs_backwards(fact, cited, known):
        return "illicit_conversion"
    if any((term, not member) in case for case in ruled_out(cited)):
        return "fact_not_established"
    return None


def takes_some_as_all(fact: Fact, cited: Statement, known: Container[Fact]) -> bool:
    """Whether the fact would follow if a "Some" statement spoke of everyone."""
    mood, subject, predicate = cited
    if cited.universal:
        return False
    readings = [Statement("A" if mood == "I" else "E", subject, predicate)]
    if mood == "I" and not cited.compound:  # "Some X are Y" also says that some Y are X.
        readings.append(Statement("A", predicate, subject))
    return any(grounds_for(fact, reading, known) for reading in readings)


def _runs_backwards(fact: Fact, cited: Statement, known: Container[Fact]) -> bool:
    """Only "All" and "Some ... not" change their meaning when their sides change places."""
    term, member = fact
    subject, predicate = facts_of(cited.subject), facts_of(cited.predicate)
    in_predicate = any(one in known for one in predicate)
    if cited.mood == "A":
        outside_subject = any((name, not inside) in known for name, inside in subject)
        return (fact in subject and in_predicate) or ((term, not member) in predicate and outside_subject)
    if cited.mood == "O":
        # The step gives a fact of the converse. For someone already in the subject, only the "not" was lost.
        return not all(one in known for one in subject)
    return False
