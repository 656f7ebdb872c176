"""Word lists."""

from pathlib import Path

from .files import read_text


def read_words(path: Path) -> list[str]:
    return read_text(path).split()
