"""The commands, as scripts use them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from recall import Recall
from tests.support import spawn

BINARY = bytes(range(256)) + b"\r\n"


def test_reviewing_a_pull_request_in_a_strict_shell(bash):
    out = bash("""
        PR="dreamware-nz/recall#42"
        recall set has seen-prs "$PR"
        recall set add seen-prs "$PR"
        recall set add seen-prs "$PR"
        recall set has seen-prs "$PR"
        recall ent put pr "$PR" head_sha=abc state=open
        recall child put pr "$PR" comments c-9981 --status=pending body="rename foo"
        recall child put pr "$PR" comments c-9982 --status=pending
        recall child put pr "$PR" checks   ci/test --status=running
        recall child put pr "$PR" checks   ci/lint --status=success
        recall child count pr "$PR" comments --status=pending
        recall child put   pr "$PR" comments c-9981 --status=acted
        recall child count pr "$PR" comments --status=pending
        id=$(recall snapshot -m "after first review pass")
        finished() {
            [ "$(recall child count pr "$PR" comments --status-not=acted)" = "0" ] &&
            [ "$(recall child count pr "$PR" checks --status=failing)" = "0" ]
        }
        finished || echo open
        recall child put pr "$PR" comments c-9982 --status=acted
        finished && echo done
        recall at "$id" child count pr "$PR" comments --status=pending
        recall child supersede pr "$PR" comments
        recall ent put pr "$PR" head_sha=newsha
        {
            echo '["set","add","seen-prs","pr#42"]'
            echo '["ent","put","pr","pr#42","head_sha=abc"]'
            echo '["child","put","pr","pr#42","comments","c1","--status=pending"]'
        } | recall batch
        recall ent get pr "$PR"
        recall log
    """).splitlines()
    assert " ".join(out[:-2]) == "false true false true 2 1 open done 1 2 3"
    assert out[-2].endswith('"attrs":{"head_sha":"newsha","state":"open"}}')
    assert re.fullmatch(r"\w{8}  \d{4}-\d\d-\d\d \d\d:\d\d:\d\d  after first review pass", out[-1])


def test_the_python_example_of_the_guide(state):
    guide = (Path(__file__).parents[2] / "docs/state.md").read_text()
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], {})
    assert state.ctr_get("fetched") == 1


def test_keys(cli):
    assert cli("kv", "set", "a/1", "one").out == ""
    cli("kv", "set", "a/2", "")
    cli("kv", "set", "b", "--", "--text")
    assert [cli("kv", "get", key).out for key in ("a/1", "a/2", "b")] == ["one", "", "--text"]
    assert cli("kv", "list", "a/").out == "a/1\na/2\n"
    assert cli.json("kv", "list", "-n", 1) == ["a/1"]
    assert (cli.json("kv", "del", "b"), cli.json("kv", "del", "b")) == (True, False)
    assert cli("kv", "has", "b").out == "false\n"
    assert cli("kv", "has", "-q", "b", code=1).out == ""
    assert "no key 'b'" in cli("kv", "get", "b", code=3).err


def test_a_lost_claim_fails(cli):
    assert cli("kv", "set", "job", "me", "--if-absent").out == "true\n"
    assert cli("kv", "set", "job", "you", "--if-absent", code=1).out == "false\n"
    assert cli("kv", "set", "job", "you", "--if-value", "", code=1).out == "false\n"
    assert cli("kv", "del", "job", "--if-value", "you", code=1).out == "false\n"
    assert cli("kv", "set", "job", "done", "--if-value", "me").out == "true\n"
    assert cli("kv", "del", "job", "--if-value", "done").out == "true\n"
    cli("kv", "set", "job", "x", "--if-value", "y", "--if-absent", code=2)
    child = ("child", "put", "pr", 1, "comments", "c", "--status=taken", "--if-status=open")
    cli(*child, code=1)
    cli(*child[:6], "--status=open")
    assert (cli(*child).out, cli(*child, code=1).out) == ("true\n", "false\n")
    cli("set", "add", "-q", "s", "m")
    cli("set", "add", "-q", "s", "m", code=1)


def test_binary_values_survive_every_route(cli, home):
    spawn("kv", "set", "piped", "--file", "-", stdin=BINARY)
    spelled = cli.json("kv", "get", "piped")
    assert spelled["base64"] is True
    cli("batch", f'["kv","set","batched","{spelled["value"]}","--base64"]')
    cli("kv", "set", "argument", "\udcff\udcfe")
    cli("snapshot")
    cli("kv", "del", "batched")
    assert cli("at", "HEAD", "kv", "get", "batched").raw == BINARY
    cli("rollback", "HEAD")
    assert cli("kv", "get", "batched").raw == cli("kv", "get", "piped").raw == BINARY
    assert cli("kv", "get", "argument").raw == b"\xff\xfe"


def test_a_name_that_is_not_utf8_is_refused_rather_than_mangled(cli):
    cli("set", "add", "s", "?")
    cli("snapshot")
    for before in ((), ("at", "HEAD")):
        assert "not UTF-8" in cli(*before, "set", "has", "s", "\udcff", code=2).err


def test_listed_names_stay_one_to_a_line(cli):
    for member in ("two\nlines", "\x1b[2J", "é 👩‍💻", ""):
        cli("set", "add", "s", member)
    assert cli("set", "members", "s").out == '""\n"\\u001b[2J"\n"two\\nlines"\né 👩‍💻\n'


def test_counters(cli):
    assert cli("ctr", "get", "n").out == "0\n"
    assert cli("ctr", "incr", "n", -5).out == "-5\n"
    cli("ctr", "set", "n", 2**63 - 1)
    assert "overflow" in cli("ctr", "incr", "n", code=1).err
    cli("ctr", "incr", "n", "1.5", code=2)
    assert cli("ctr", "list").out == f"n\t{2**63 - 1}\n"


def test_entities_and_children(cli):
    cli("ent", "put", "pr", 1, "a=1", "b=x=y")
    cli("ent", "put", "pr", 1, "a=2")
    assert cli.json("ent", "get", "pr", 1)["attrs"] == {"a": "2", "b": "x=y"}
    cli("ent", "put", "pr", 1, "c=3", "--no-merge")
    assert cli.json("ent", "list", "pr") == [{"kind": "pr", "id": "1", "attrs": {"c": "3"}}]
    for child, status in ("a", "open"), ("b", "done"), ("c", "old"):
        cli("child", "put", "pr", 1, "notes", child, "--status", status)
    left_out = ("--status-not=done", "--status-not=old")
    assert cli("child", "list", "pr", 1, "notes", *left_out).out == "a\topen\n"
    assert cli("child", "collections", "pr", 1).out.startswith("notes\tdone\t1\n")
    assert cli.json("state", "stats")["children"] == 3
    cli("ent", "del", "pr", 1)
    cli("ent", "get", "pr", 1, code=3)
    cli("child", "get", "pr", 1, "notes", "a", code=3)


@pytest.mark.parametrize(
    ("ttl", "seconds"),
    [("90", 90), ("0.5", 0.5), ("250ms", 0.25), ("1H30m", 5400), ("2 d", 172800)],
)
def test_expiry(cli, clock, ttl, seconds):
    cli("kv", "set", "k", "v", "--ttl", ttl)
    clock(seconds - 0.001)
    cli("kv", "get", "k")
    clock(0.001)
    cli("kv", "get", "k", code=3)


@pytest.mark.parametrize("ttl", ["0", "-5", "nan", "inf", "soon", "5x", "1h5", "", "9999999d"])
def test_a_bad_ttl_stores_nothing(cli, ttl):
    assert "ttl" in cli("kv", "set", "k", "v", "--ttl", ttl, code=2).err
    cli("kv", "get", "k", code=3)


def test_where_creates_nothing(cli, home):
    assert cli.json("where")["state"] == str(home / ".recall/state")
    assert cli("log").out == ""
    assert not (home / ".recall").exists()


def test_nosync_comes_from_the_given_environment(home):
    for name, env in (("synced", {}), ("unsynced", {"RECALL_NOSYNC": "1"})):
        with Recall(home / name, env=env) as recall:
            recall.kv_set("k", "v")
            assert recall.state.environment.opened().flags()["sync"] == (not env)


def test_nosync_and_sync(cli, api, monkeypatch):
    assert not api.state.environment.opened().flags()["sync"]
    cli("kv", "set", "k", "v")
    assert cli("state", "sync").out == ""
    monkeypatch.delenv("RECALL_NOSYNC")
    cli("kv", "set", "k", "w")
    assert api.state.environment.opened().flags()["sync"]


@pytest.mark.parametrize(
    "words", ["kv set k v", "child count a b c", "at HEAD set has s m", "batch"]
)
def test_hot_commands_load_nothing_heavy(cli, words):
    cli("snapshot")
    cli("at", "HEAD", "kv", "has", "k")
    command = [sys.executable, "-X", "importtime", "-m", "recall", *words.split()]
    log = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    loaded = set(re.findall(r"\| +(\w+)$", log, re.MULTILINE))
    assert "lmdb" in loaded
    assert not loaded & {"apsw", "dulwich", "msgspec", "inspect", "shutil", "hashlib"}
