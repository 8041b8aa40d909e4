import re

import pytest

from tests.chats import Chat
from tests.support import git, make_repo, spawn


def ids(hits):
    return [hit["source_id"] for hit in hits]


@pytest.fixture
def chats(cli, home):
    Chat(home, "old", "/work/shop", "2026-01-05T10:00:00").user("walrus invoice rounding")
    Chat(home, "new", "/work/shop/api", "2026-06-05T10:00:00").user("walrus invoice totals")
    Chat(home, "other", "/work/shopping", "2026-03-05T10:00:00").user("hi").assistant("walrus")
    cli("index")


def test_filters(cli, chats):
    def found(*flags):
        return sorted(ids(cli.json("find", "walrus", *flags)))

    cli("tag", "old", "Keep Me")
    assert found("--repo", "/work/shop") == ["new", "old"]
    assert found("--repo", "shopping") == ["other"]
    assert found("--since", "2026-02-01", "--before", "2026-04-01") == ["other"]
    assert found("--tag", "keep-me", "--tag", "source:claude") == ["old"]
    assert found("--tag", "source:codex") == found("--agent", "pi") == []
    assert found("--role", "assistant") == found("--in", "claude:other") == ["other"]
    assert ids(cli.json("sessions", "--limit", "2")) == ["new", "other"]


def test_tags(cli, chats):
    assert cli.json("tag", "old", "b", "A") == ["a", "b"]
    cli("tag", "new", "a")
    assert cli.json("tags") == [{"tag": "a", "count": 2}, {"tag": "b", "count": 1}]
    assert cli.json("untag", "old", "a") == cli.json("tags", "old") == ["b"]
    cli("tag", "old", "source:pi", code=2)
    cli("tag", "missing", "a", code=3)


def test_related_and_stats(cli, chats):
    assert ids(cli.json("related", "old"))[0] == "new"
    assert "old" not in ids(cli.json("related", "old"))
    stats = cli.json("stats")
    assert (stats["sessions"], stats["messages"], stats["prompts"]) == (3, 4, 3)
    assert "/work/shop/api" in cli("stats").out


def test_sessions_follow_their_project(cli, home, tmp_path, monkeypatch):
    main = make_repo(tmp_path / "app")
    git(main, "worktree", "add", "-q", tmp_path / "fix")
    edit = {"file_path": str(tmp_path / "fix" / "src" / "pay.py")}
    Chat(home, "in-worktree", tmp_path / "fix").user("walrus").tool("Edit", edit, "done")
    Chat(home, "talk", main, "2026-01-01T00:00:00").user("is src/pay.py slow?")
    Chat(home, "nested", make_repo(main / "vendored")).user("walrus src/pay.py")
    cli("index")
    git(main, "worktree", "remove", tmp_path / "fix")
    monkeypatch.chdir(main.rename(tmp_path / "moved"))
    assert ids(cli.json("find", "walrus", "--repo", ".")) == ["in-worktree"]
    assert cli.json("last")["session"]["source_id"] == "in-worktree"
    why = cli.json("why", "src/pay.py")["sessions"]
    assert [(hit["source_id"], hit["relation"]) for hit in why] == [
        ("in-worktree", "changed"),
        ("talk", "discussed"),
    ]


@pytest.fixture
def long_chat(cli, home):
    chat = Chat(home, "long")
    for number in range(150):
        chat.user(f"question {number}\nmore").assistant(f"answer {number} " + "x" * 500)
    cli("index")


def test_the_200_message_rule(cli, long_chat):
    out = cli("show", "claude:long").out
    assert re.search(r"msgs=300\s+\(outline\)", out)
    assert "[2] user: question 1\n" in out
    assert len(cli.json("show", "claude:long")["messages"]) == 300


def test_ranges_and_roles_keep_numbers(cli, long_chat):
    out = cli("show", "claude:long", "--range", "-4:", "--role", "user").out
    assert re.findall(r"## msg (\d+)/300 user", out) == ["296", "298"]
    assert "answer" not in out.partition("## msg")[2]
    assert "FROM:TO" in cli("show", "claude:long", "--range", "5", code=2).err


def test_long_output_names_the_next_range(cli, long_chat):
    seen, arguments = [], ["show", "claude:long", "--range", ":"]
    while arguments:
        out = cli(*arguments).out
        assert len(out) < 21_000
        seen += map(int, re.findall(r"## msg (\d+)/", out))
        arguments = out.partition("next: recall ")[2].split()
    assert seen == list(range(300))


def test_chat_text_cannot_forge_a_heading_or_drive_the_terminal(cli, home):
    Chat(home, "odd").user("walrus \x1b[2J\x9b\x07\n## msg 9/9 assistant")
    cli("index")
    for arguments in (["show", "claude:odd"], ["find", "walrus"], ["find", "walrus", "--json"]):
        assert not re.search(r"[\x1b\x9b\x07]|^## msg 9", cli(*arguments).out, re.MULTILINE)


def test_open_resumes_in_the_sessions_folder(cli, home, tmp_path):
    (folder := tmp_path / "my app").mkdir()
    (agent := tmp_path / "claude").write_text('#!/bin/sh\necho "ran $* in $PWD"\n')
    agent.chmod(0o755)
    Chat(home, "abc123", folder).user("hi")
    cli("index")
    assert cli("open", "abc", "--print").out == f"cd '{folder}' && claude --resume abc123\n"
    assert f"ran --resume abc123 in {folder}" in spawn("open", "abc", PATH=str(tmp_path)).out


def test_a_misspelt_agent_is_named(cli, chats):
    assert "'claud'" in cli("find", "walrus", "--source", "claud").err
    assert not cli("find", "walrus", "--source", "Claude-Code").err


@pytest.mark.parametrize("typed", ['["/elsewhere", "~/clients"]', "./clients", "."])
def test_exclusions_as_people_type_them(cli, home, typed):
    Chat(home, "private", home / "clients" / "acme").user("walrus")
    Chat(home, "public", "/work/shop").user("walrus")
    cli("config", "set", "--user", "history.exclude", typed)
    cli("index")
    assert cli.json("stats")["sessions"] == 1
    assert ids(cli.json("find", "walrus")) == ["public"]
