"""No command keeps only the last of two values."""

from typer.main import get_command

from syllobench.cli import app


def single_options(command, path=()):
    for name in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from single_options(command.get_command(None, name), (*path, name))
    for option in command.params:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            yield path, option.opts[0]


def test_every_command_refuses_an_option_given_twice(cli):
    options = dict(single_options(get_command(app)))
    assert {("run",), ("check",), ("report",)} <= options.keys()
    for path, flag in options.items():
        result = cli(*path, flag, "1", f"{flag}=2")
        assert result.code == 2 and f"{flag} takes one value" in result.err, path


def test_nothing_is_asked_with_two_efforts(cli, server):
    result = cli("run", "--model", "m", "--reasoning-effort", "low", "--reasoning-effort", "high")
    assert result.code == 2 and "--reasoning-effort takes one value" in result.err and not server.bodies


def test_a_value_that_looks_like_an_option_is_not_counted(cli):
    assert len(cli("items", "--system", "--limit", "--limit", 2).lines) == 2
