"""Results as rows of named figures, printed for people or as JSON."""

import json

from rich import box
from rich.console import Console
from rich.table import Table

from .checkpoint import Record
from .probes import Findings

Tables = dict[str, list[dict[str, str | int | float]]]
"""Rows under their table's name. Every float is a share, from 0 to 1."""

_TITLES = {
    "validation": "Validation set",
    "tests": "Held-out test sets",
    "loops": "Unrestricted test set, by loop",
    "single_circles": "Single circles (first image | second)",
    "arcs": 'Arcs: the output "red inside blue"',
    "colours": "Colour of the middle term",
    "forms": "Valid forms: the network, and the composition table with no network",
}


def of_training(record: Record) -> Tables:
    validation = enumerate(record.validation, 1)
    return {"validation": [{"epoch": epoch, **score._asdict()} for epoch, score in validation]} | _tests(
        record
    )


def of_loops(record: Record) -> Tables:
    loops = enumerate(zip([0, *record.mistakes], record.tests, strict=True))
    return {
        "loops": [
            {"loop": loop, "mistakes_found": found, **scores["unrestricted"]._asdict()}
            for loop, (found, scores) in loops
        ]
    } | _tests(record)


def of_probes(findings: Findings) -> Tables:
    return {
        "single_circles": [
            {"drawn": name, **score._asdict()} for name, score in findings.single_circles.rows
        ],
        "arcs": [row._asdict() for row in findings.arcs.rows],
        "colours": [{"colour": name, **score._asdict()} for name, score in findings.colours.rows],
        "forms": [
            {"group": name, **network._asdict(), "table_bits": table.bits, "follows": follows}
            for name, network, table, follows in findings.forms.rows
        ],
    }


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


def _tests(record: Record) -> Tables:
    return {"tests": [{"inputs": name, **score._asdict()} for name, score in record.tests[-1].items()]}
