"""The 256 forms: three moods in one of four figures."""

from itertools import product
from typing import NamedTuple

from .statements import MOODS, Mood, Statement

_FIGURES = {1: ("MP", "SM"), 2: ("PM", "SM"), 3: ("MP", "MS"), 4: ("PM", "MS")}

# The vowels of a medieval name spell its moods. The names are labels only: no verdict is read from them.
_NAMES_BY_FIGURE = {
    1: "Barbara Celarent Darii Ferio Barbari Celaront",
    2: "Cesare Camestres Festino Baroco Cesaro Camestros",
    3: "Datisi Disamis Ferison Bocardo Felapton Darapti",
    4: "Calemes Dimatis Fresison Calemos Fesapo Bamalip",
}


class Form(NamedTuple):
    moods: tuple[Mood, Mood, Mood]
    figure: int

    def __str__(self) -> str:
        return f"{''.join(self.moods)}-{self.figure}"

    @property
    def traditional_name(self) -> str | None:
        for name in _NAMES_BY_FIGURE[self.figure].split():
            if tuple(letter for letter in name.upper() if letter in MOODS) == self.moods:
                return name
        return None

    def statements(self, s: str = "S", m: str = "M", p: str = "P") -> tuple[Statement, ...]:
        """The major premise, the minor premise and the third statement, about the given terms."""
        term = {"S": s, "M": m, "P": p}
        pairs = (*_FIGURES[self.figure], "SP")
        return tuple(
            Statement(mood, term[pair[0]], term[pair[1]])
            for mood, pair in zip(self.moods, pairs, strict=True)
        )


FORMS: dict[str, Form] = {
    str(form): form
    for form in (Form(moods, figure) for moods in product(MOODS, MOODS, MOODS) for figure in _FIGURES)
}
