"""Seeded choices that are the same on every machine and Python version."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Draw:
    """A random source named by its key. It uses only `Random.random`, the one method Python keeps stable."""

    def __init__(self, *key: object) -> None:
        self._random = Random("/".join(map(str, key))).random

    def below(self, bound: int) -> int:
        return int(self._random() * bound)

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def choices(self, options: Sequence[T], count: int) -> list[T]:
        random, size = self._random, len(options)
        return [options[int(random() * size)] for _ in range(count)]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """`count` different options in random order: the first steps of a shuffle, without copying."""
        moved: dict[int, int] = {}
        chosen = []
        for done in range(count):
            index = done + self.below(len(options) - done)
            chosen.append(options[moved.get(index, index)])
            moved[index] = moved.get(done, done)
        return chosen

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))
