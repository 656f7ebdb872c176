"""Results as rows of named figures, printed for people or as JSON."""

import json

from rich import box
from rich.console import Console
from rich.table import Table

from .checkpoint import Record
from .probes import Case, Row

Tables = dict[str, list[Row]]

_TITLES = {
    "validation": "Validation set",
    "tests": "Held-out test sets",
    "loops": "Unrestricted test set, by loop",
    "single_circles": "Single circles (first image | second)",
    "arcs": 'Arcs: the output "red inside blue"',
    "colours": "Colour of the middle term",
    "forms": "Valid forms: the network, and the composition table with no network",
}


def of_record(record: Record) -> Tables:
    """How each epoch or loop went, then the last scores on the test sets."""
    tests: Tables = {"tests": [{"inputs": name, **one._asdict()} for name, one in record.tests[-1].items()]}
    if not record.improving:
        epochs = enumerate(record.validation, 1)
        return {"validation": [{"epoch": epoch, **score._asdict()} for epoch, score in epochs], **tests}
    loops: list[Row] = [
        {"loop": loop, "mistakes_found": found, **scores["unrestricted"]._asdict()}
        for loop, (found, scores) in enumerate(zip([0, *record.mistakes], record.tests, strict=True))
    ]
    return {"loops": loops, **tests}


def of_probes(findings: dict[str, list[Case]]) -> Tables:
    return {name: [row for row, _ in cases] for name, cases in findings.items()}


def show(tables: Tables, as_json: bool) -> None:
    if as_json:
        print(json.dumps(tables, indent=2))
        return
    console = Console()
    for name, rows in tables.items():
        table = Table(box=box.SIMPLE_HEAD)
        for column, value in rows[0].items():
            table.add_column(column.replace("_", " "), justify="left" if isinstance(value, str) else "right")
        for row in rows:
            table.add_row(*(f"{cell:.2%}" if isinstance(cell, float) else str(cell) for cell in row.values()))
        console.print(_TITLES[name], style="bold", highlight=False)
        console.print(table)
