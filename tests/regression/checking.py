"""What the tests of `check` share."""

from xml.etree import ElementTree

from tests.server import prompt_of

CHECK = ("check", "--model", "m", "--surface", "random", "--limit", 100, "--concurrency", 16)
SMALL = ("check", "--model", "m", "--surface", "random", "--limit", 16, "--concurrency", 16)
SOLVER = ("check", "--model", "builtin/solver", "--limit", 16)


def first(server, count, how):
    """The server treats the first prompts that it ever saw in one way, and solves the rest."""
    server.behave = lambda body: (
        how(prompt_of(body)) if prompt_of(body) in list(server.asked)[:count] else None
    )


def junit():
    root = ElementTree.parse("out/junit.xml").getroot()
    return [int(root.get(name)) for name in ("tests", "failures", "errors")]


def verdict(cli, *arguments):
    (record,) = cli(*arguments, "--format", "json").json
    return record
