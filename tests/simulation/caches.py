"""Work that every command repeats with the same result, and that takes longer than a small run itself."""

from functools import cache
from importlib import import_module
from unittest.mock import patch

import jinja2
import typer.main


def _remembered(function, key):
    results = {}

    def remembering(*arguments, **keywords):
        known_by = key(*arguments, **keywords)
        if known_by not in results:
            results[known_by] = function(*arguments, **keywords)
        return results[known_by]

    return remembering


@cache
def _replacements():
    items, sorites = import_module("syllobench.items.generate"), import_module("syllobench.tasks.sorites")
    parser_of = _remembered(typer.main.get_command_from_info, lambda command_info, **_: command_info.callback)
    compiled = _remembered(jinja2.Environment.compile, lambda environment, *source, **_: source)
    return [
        (typer.main, "get_command_from_info", parser_of),
        (typer.main, "get_command", cache(typer.main.get_command)),
        (jinja2.Environment, "compile", compiled),
        (items, "read_words", cache(items.read_words)),
        (sorites, "sorites_pair", cache(sorites.sorites_pair)),
    ]


def keep_between_commands(stack):
    for owner, name, replacement in _replacements():
        stack.enter_context(patch.object(owner, name, replacement))
