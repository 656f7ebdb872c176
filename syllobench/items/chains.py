"""Long sets of statements, half of them satisfiable."""

from .draw import Draw
from .problem import Problem


def chain_problems(length: int, distractors: int, draw: Draw) -> list[Problem]:
    raise NotImplementedError
