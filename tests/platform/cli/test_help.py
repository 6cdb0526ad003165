import re
import shlex

import pytest
from typer.main import get_command

from shops import cli
from xuanpin.cli.commands import app
from xuanpin.infra.settings import load_settings
from xuanpin.locales.words import LANGUAGES, catalogue


def every(command, path=()):
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from every(below, (*path, name))


COMMANDS = dict(every(get_command(app)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_command_has_a_page_in_the_shops_language_with_its_options_and_an_example(language, monkeypatch):
    monkeypatch.setenv("XUANPIN_LANG", language)
    for path, command in COMMANDS.items():
        page, under = cli(*path, "--help").stdout, ".".join(["help", *path])
        assert page.startswith(catalogue(language)[f"{under}.about"])
        assert catalogue(language)[f"{under}.example"].splitlines()[0] in page
        assert all((one.metavar or one.opts[0]) in page for one in command.params)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_example_is_a_command_that_can_be_typed(language):
    for path, command in COMMANDS.items():
        if not hasattr(command, "commands"):
            example = catalogue(language)[".".join(["help", *path, "example"])]
            typed = shlex.split(example.partition("xuanpin " + " ".join(path))[2])
            assert " ".join(path) in example
            command.make_context(path[-1], typed)


def test_no_entry_of_help_outlives_its_command_or_parameter():
    names = {path: ["about", "example", *(one.name for one in command.params)] for path, command in COMMANDS.items()}
    known = {".".join(["help", *under, name]) for path in names for name in names[path] for under in (path, ())}
    assert {code for code in catalogue("zh") if re.match(r"help\.(?!page\.|help$)", code)} <= known


def test_help_is_given_with_a_broken_settings_file(monkeypatch):
    home = load_settings().home
    home.mkdir(parents=True, exist_ok=True)
    (home / "xuanpin.toml").write_text("lang = ", encoding="utf-8")
    assert "预算" in cli("plan", "-h").stdout
    monkeypatch.setenv("XUANPIN_LANG", "en")
    assert "The cash to spend" in cli("plan", "-h").stdout


@pytest.mark.parametrize("group", [[], ["keys"]])
def test_a_group_alone_lists_its_commands(group):
    assert cli(*group).stdout == cli(*group, "--help").stdout != ""


@pytest.mark.parametrize(
    ("typed", "named", "remedy"),
    [(["plan"], "--budget", "plan --help"), (["shwo"], "'show'", "--help"), (["--jsno"], "--jsno", "--help")],
)
def test_a_miswritten_command_is_refused_in_the_shops_language(typed, named, remedy):
    result = cli(*typed)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(text in result.stderr for text in ("命令写得不对", named, remedy))
