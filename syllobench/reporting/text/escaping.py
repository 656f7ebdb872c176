"""Keeps a model's or a user's text as text, wherever it is shown."""

import re

# Control characters, marks that reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# pdfLaTeX's default font has the Latin alphabets, but for these letters.
_NOT_IN_LATEX = re.compile("[^\x00-\u017e\u2212]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")
_MARKDOWN = {"&": "&amp;", "<": "&lt;", ">": "&gt;", **{mark: f"\\{mark}" for mark in "\\`*_[]|~$#@"}}
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\u2212": "$-$",
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
}


def printable(text: str) -> str:
    """Spells out everything that a terminal would act on, except newlines and tabs."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def markdown(text: str) -> str:
    escaped = "".join([_MARKDOWN.get(character, character) for character in one_line(text)])
    return escaped.replace("://", "\\://")


def latex(text: str) -> str:
    """pdfLaTeX stops at a character that its font lacks, so those are spelled out."""
    spelled = _NOT_IN_LATEX.sub(lambda match: ascii(match[0])[1:-1], one_line(text))
    return "".join([_LATEX.get(character, character) for character in spelled]).replace("--", "-{}-")


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a cell from being run as a formula."""
    line = one_line(text)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
