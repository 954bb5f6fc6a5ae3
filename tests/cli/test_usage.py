"""What holds for every command: wrong usage changes nothing, and says what to type."""

import pytest


@pytest.fixture
def id(home):
    return home.memory().remember("The van is 2.35 m high").id


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("remember --lastin", "--lasting"),
        ("edit ID --privat", "--private"),
        ("edit ID --private --normal", "only one of --private and --normal"),
        ("remember Tea --private --shared", "only one of --private and --shared"),
        ("list -w .", "-w goes before the command"),
        ("remember Tea --agent bo", "`memkeeper --agent ... remember`"),
        ("edit ID --project=shop", "--project goes before the command"),
        ("forget ID --session lake", "Give ids, or else"),
    ],
)
def test_wrong_usage(home, id, words, advice):
    before = home.files()
    assert advice in home.run(*words.replace("ID", id).split(), exit_code=2).stderr
    assert home.files() == before


@pytest.mark.parametrize(
    "words",
    [
        *([flag, " ", "list"] for flag in ("--user", "--agent", "--project", "--session")),
        ["mcp", "--agent", ""],
        ["forget", "--session", "", "--yes"],
    ],
)
def test_an_empty_name_does_not_mean_everyone(home, words):
    assert "name is empty" in home.run(*words, exit_code=2).stderr


def test_wrong_usage_before_hook_exits_0(home):
    """Status 2 would make Claude Code block the user's prompt."""
    assert "name is empty" in home.run("--agent", "", "hook", stdin="{}").stderr


def test_a_text_may_begin_with_a_dash(home):
    home.run("remember", "--force-with-lease is safer")
    [hit] = home.json("search", "--force-with-lease", "--keyword")["results"]
    assert hit["text"] == "--force-with-lease is safer"


def test_context_has_private_lines_only_if_asked(home):
    home.run("remember", "--private", "The loan is overdue")
    assert "loan" not in home.run("context").stdout
    assert "loan" in home.run("context", "--with-private").stdout
