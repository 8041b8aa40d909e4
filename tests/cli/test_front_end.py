import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from recall import Recall
from recall.cli.commands import all_commands
from recall.cli.dispatch import resolve
from recall.cli.parser import parse
from recall.core.background import own_command
from recall.core.errors import UsageError
from tests.chats import Chat
from tests.support import RECALL, spawn

HEAVY = "msgspec dataclasses inspect pathlib subprocess logging shutil tempfile numpy rich mcp"


def test_every_command_has_help_with_an_example_that_parses(cli):
    for name, command in all_commands().items():
        example = cli(*name.split(), "--help").out.partition("example:")[2].strip().splitlines()[0]
        assert f"recall {name}" in example
        words = shlex.split(re.split(r" [|<>&]", example[example.index("recall ") :])[0])[1:]
        found, example_command, rest = resolve(words)
        assert example_command.operation == command.operation or found != "search", example
        if not (example_command.wraps or "--file" in rest or found in ("batch", "capture")):
            parse(found, example_command, rest)


def test_the_overview_fits_a_screen_or_two(cli):
    lines = cli("--help").out.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 100
    assert cli(code=2).out.splitlines() == lines


def test_mistakes_get_a_suggestion(cli):
    assert "`recall search`" in cli("serach", "cache", code=2).err
    assert "`recall find`" in cli("fnid", "cache", code=2).err
    assert "`recall status`" in cli("sttaus").err
    assert "did you mean --limit" in cli("find", "x", "--limt", "3", code=2).err
    assert "needs one of: " in cli("kv", code=2).err
    assert "limit must be at least 1" in cli("find", "x", "--limit", "0", code=2).err


def test_a_dash_for_the_text_reads_standard_input(api):
    spawn("remember", "-", stdin="the walrus queue is slow\n")
    assert [memory["content"] for memory in api.list_memories()] == ["the walrus queue is slow"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_closed_streams_are_no_failure(api):
    subprocess.run(["sh", "-c", '"$@" <&- >&-', "sh", *RECALL, "ctr", "incr", "runs"], check=True)
    assert api.state.ctr_get("runs") == 1


def test_other_words_are_a_search(cli, home):
    Chat(home).user("fine tuning with --force")
    cli("index")
    assert cli.json("fine", "tuning")["sessions"][0]["snippet"].startswith("«fine» «tuning»")
    assert len(cli.json("find", "--force", "-n1")) == 1
    assert cli.json("find", "tuning", "-force") == []


def test_the_python_api_enforces_the_same_limits(api):
    with pytest.raises(UsageError, match="limit must be at least 1"):
        api.find("x", limit=0)
    with pytest.raises(TypeError, match="no parameter 'sinse'"):
        api.find("x", sinse="7d")
    assert "find" in dir(Recall())


def test_a_closed_pipe_ends_quietly(home):
    Chat(home, "long").user(*["walrus " * 100] * 1000)
    spawn("index")
    command = [*RECALL, "show", "claude:long", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_repository_cannot_put_its_own_code_in_a_background_run(home):
    (home / "apsw.py").write_text("raise SystemExit('hijacked')")
    assert subprocess.run(own_command("sessions"), capture_output=True).returncode == 0


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "offered"), [("sess", "sessions"), ("kv ge", "get"), ("find --per", "--per-session")]
)
def test_bash_completion(cli, line, offered):
    words = f"COMP_WORDS=(recall {line}); COMP_CWORD={len(line.split())}"
    script = f'{cli("completion", "bash").out}\n{words}; _shtab_recall; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    assert offered in done.stdout.split()


@pytest.mark.parametrize(
    ("arguments", "also_banned"),
    [
        (["find", "walrus queue", "--json"], "re2"),
        (["walrus"], "re2"),
        (["wake"], "re2 tantivy"),
        (["check", "drop the walrus queue"], "re2"),
        (["remember", "walrus again"], "tantivy"),
        (["kv", "set", "a", "b"], "apsw dulwich"),
    ],
)
def test_hot_commands_import_nothing_heavy(api, home, arguments, also_banned):
    Chat(home).user("the walrus queue")
    api.index()
    api.remember("the walrus queue is slow")
    spawn(*arguments)  # the first use of a store creates it
    command = [sys.executable, "-X", "importtime", *RECALL[1:], *arguments]
    trace = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ)
    imported = {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}
    assert "recall.cli.dispatch" in imported
    assert imported & set(f"{HEAVY} {also_banned}".split()) == set()
