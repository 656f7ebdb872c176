"""Takes the typesetting off an answer: models trained on mathematics box theirs, JSON included."""

import re

from .objects import OBJECT_START, STRING_VALUE

_COMMAND = r"""
      (?P<box>     \\(?:boxed|fbox) \s*+ \{ )
    | (?P<font>    \\(?:text|math)[a-z]{0,6} \s*+ \{ )
    | (?P<layout>  \\(?:begin|end)\{[a-z*]++\}(?:\{[lcr]++\})? | \\(?:left|right|q?quad)\b | \\[ ,;!] )
    | \\(?P<escaped> [{}_] )
    | (?P<alignment> \\\\ | & )
    | [{}]
"""
_TOKEN = re.compile(f"(?P<string>{STRING_VALUE}) | {_COMMAND}", re.VERBOSE)
_ESCAPED_UNDERSCORE = re.compile(r"(?<!\\)\\_")
_LATEX = re.compile(r"\\(?:[{_]|boxed|fbox|text|math)")


def without_latex(text: str) -> str:
    """The text as it would be printed, with an `<answer>` tag for each box."""
    if not _LATEX.search(text):
        return text
    closers: list[str] = []  # What stands for the end of each group that is open.

    def printed(token: re.Match[str]) -> str:
        if token["string"] and closers:
            return '"' + _TOKEN.sub(printed, token[0][1:])
        if token["string"]:  # Plain JSON, in which \text starts with a tab.
            return _ESCAPED_UNDERSCORE.sub("_", token[0])
        if token["box"]:
            # In \boxed{"decision": ...}, one pair of braces serves both the box and the object.
            is_object = OBJECT_START.match(token.string, token.end() - 1)
            closers.append("}</answer>" if is_object else "</answer>")
            return "<answer>{" if is_object else "<answer>"
        if token["font"]:
            closers.append("")
            return ""
        if token["escaped"]:
            return token["escaped"]
        # Outside any group, a pair of backslashes is more likely JSON's own escape.
        if token["layout"] or (token["alignment"] and closers):
            return " "
        if closers and token[0] == "{":
            closers.append("}")
        return closers.pop() if closers and token[0] == "}" else token[0]

    return _TOKEN.sub(printed, text)
