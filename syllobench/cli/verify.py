from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..english.assumptions import lone_terms, only_once, unsaid_members
from ..english.plurals import is_symbol
from ..english.sentences import split_sentences
from ..intake.text import read_text
from ..items.item import Item
from ..items.typed import question_of, typed_item
from ..reporting.text.escaping import printable
from ..scoring.judge import judge
from ..tasks import TASKS, default_task
from .output import emit, notice


def verify(
    statements: Annotated[
        list[str], typer.Argument(metavar="STATEMENT", help='As in "All cats are animals".')
    ],
    task: Annotated[
        str,
        typer.Option(metavar="TASK", help=f"The question, as for run: {', '.join(TASKS)}."),
    ] = default_task(dataset=False),
    empty_terms: Annotated[bool, typer.Option("--empty-terms", help="Let terms be empty.")] = False,
    explain: Annotated[
        str, typer.Option(metavar="KIND", help="What a reply gives: diagram or individuals.")
    ] = "",
    reply: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge the reply in this file.")] = None,
) -> None:
    """Decide statements typed by hand, and show why."""
    sentences = [sentence for text in statements for sentence in split_sentences(text) or [text]]
    item = typed_item(sentences, task=task, explain=explain, empty_terms=empty_terms)
    # An argument names each term twice, unless a synonym has split one.
    if len(sentences) > 2 and (lone := [term for term in lone_terms(item.statements) if not is_symbol(term)]):
        notice(f"{only_once(lone)} Each is taken as a term of its own.")
    if not empty_terms and (unsaid := unsaid_members(item.statements, question_of(task, empty_terms))):
        notice(unsaid)
    judged = list(_judge(item, read_text(reply))) if reply else []
    emit(
        f"{printable(line)}\n"
        for line in [*item.text.split("\n"), "", *item.task.narrate(item.problem, item.rules), *judged]
    )


def _judge(item: Item, reply: str) -> Iterator[str]:
    verdict = judge(item, reply)
    yield f"\nThe reply is scored as {verdict.outcome}."
    if verdict.outcome != "unreadable":
        decision, explanation = (
            "correct" if ok else "wrong" for ok in (verdict.decision_correct, verdict.explanation_correct)
        )
        yield f"Its decision is {decision}, and its explanation is {explanation}."
    if verdict.fault:
        yield f"{verdict.reason} ({verdict.fault_kind})"
