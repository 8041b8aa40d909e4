"""How calls read, which files they touch, and which are recall's own."""

import pytest

from recall.core.messages import ECHO, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.transcript import Transcript

OWN, MIXED, FOREIGN = [ECHO], [TOOL_CALL, ECHO], [TOOL_CALL, TOOL_OUTPUT]
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** Add File: /c.py\n+x\n"


def run(name, arguments, cwd="/srv", output="result", server=""):
    transcript = Transcript("s")
    transcript.move_to(cwd)
    transcript.call(name, arguments, "c1", server=server)
    transcript.output(output, "c1")
    return transcript.take()[0]


def kinds(*arguments, **options):
    return [message.kind for message in run(*arguments, **options).messages]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("recall", OWN),
        ("recall find 'a && b; c' --json", OWN),
        ("RECALL_HOME=/x A='b c' ~/.local/bin/recall wake 2>&1 | head -5", OWN),
        ("cd '/my app' && recall show x | jq . | grep y > out.txt", OWN),
        ('"C:\\Program Files\\recall.exe" find x', OWN),
        ("timeout 5 uvx --from recall-local recall find x", OWN),
        ("python -m recall find x  # look it up", OWN),
        ("recall wake\nrecall find \\\n  x", OWN),
        ("recall remember - <<'END'\nmake it so\nEND", OWN),
        (["bash", "-lc", "recall find x"], OWN),
        ("sh -c 'recall find x'", OWN),
        ("recall find x && make", MIXED),
        ("git log; recall wake", MIXED),
        ("recall find x; grep y notes.txt", MIXED),
        ("for q in a b; do recall find $q; done", MIXED),
        ('echo "now: $(recall wake)"', MIXED),
        ("echo `recall wake`", MIXED),
        ("grep recall x", FOREIGN),
        ("cd recall && make", FOREIGN),
        ("cd recall", FOREIGN),
        ("git commit -m 'fix\nrecall find; recall x'", FOREIGN),
        ("cat > notes <<END\nrecall find x\nEND", FOREIGN),
        ("make > recall", FOREIGN),
        ("python recall.py", FOREIGN),
        ("uv run pytest recall", FOREIGN),
        ("uv tool install recall", FOREIGN),
        ("command -v recall", FOREIGN),
        ("echo 'unclosed recall", FOREIGN),
    ],
)
def test_shell_commands(command, expected):
    assert kinds("Bash", {"command": command, "description": "recall things"}) == expected


@pytest.mark.parametrize(
    "name",
    [
        *("mcp__recall__kv_get", "mcp__recall-history__x", "mcp__plugin_recall_recall__x"),
        *("recall__kv_get", "recall.kv_get", "mcp_recall_kv_get", "mcp-recall-kv_get"),
        *("recall_search", "memory_save", "context_for_agent", "recall_memory_get"),
        "mcp__recall_history__recall_search",
    ],
)
def test_own_tools(name):
    assert kinds(name, {"query": "x"}) == OWN


@pytest.mark.parametrize(
    "name",
    ["mcp__other__memory_search", "mcp__recaller__x", "mcp__recall_ai__bots", "recall_product"],
)
def test_tools_of_other_servers(name):
    assert kinds(name, {"query": "recall"}) == FOREIGN


def test_a_server_named_apart_from_its_tool():
    assert kinds("kv_get", {}, server="mcp__recall__") == OWN
    assert kinds("memory_search", {}, server="mcp__other__") == FOREIGN
    assert kinds("CallMcpTool", {"server": "user-recall", "toolName": "kv_get"}) == OWN
    assert kinds("mcp", {"tool": "recall_search"}) == OWN
    assert kinds("mcp", {"server": "other", "tool": "memory_get"}) == FOREIGN
    assert kinds("exec", "text(await tools.mcp__recall__kv_get({}))") == MIXED


def test_a_call_id_that_is_used_again():
    transcript = Transcript("s")
    for command in ("recall wake", "make"):
        transcript.call("bash", {"command": command}, "call_0")
        transcript.output("result", "call_0")
    assert [message.kind for message in transcript.messages] == OWN + FOREIGN


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ("a<recall-memory x='1'>\nm</recall-memory>b<recall-memory>n</recall-memory>c", "abc"),
        ("a\n<recall-memory x='1'>\ncut short by the host", "a"),
        ("a <recall-memory> tag<recall-memory>m</recall-memory>", "a <recall-memory> tag"),
        ("<recall-memory-like>a</recall-memory>", "<recall-memory-like>a</recall-memory>"),
    ],
)
def test_injected_spans(output, kept):
    assert run("Read", {}, output=output).messages[1].text == kept


def test_arguments_read_as_plain_text():
    arguments = {"edits": [{"old": 'a\n"é"', "all": True}], "limit": 3, "file_path": "/a.py"}
    assert run("MultiEdit", arguments).messages[0].text == (
        'MultiEdit: /a.py\nedits: old: a\n"é"\nall: true\nlimit: 3'
    )


@pytest.mark.parametrize(
    ("name", "arguments", "cwd", "read", "changed"),
    [
        ("Read", {"file_path": "src/../a.py"}, "/srv", {"/srv/a.py"}, set()),
        ("read_many_files", {"paths": ["a", "/b"]}, "/srv", {"/srv/a", "/b"}, set()),
        ("write", {"filePath": "src/a.py"}, "C:\\shop", set(), {"C:\\shop\\src\\a.py"}),
        ("edit_file_v2", {"target_file": "a.py"}, "", set(), {"a.py"}),
        ("apply_patch", PATCH, "/srv", set(), {"/srv/a.py", "/srv/b.py", "/c.py"}),
        (
            "shell",
            {"command": ["bash", "-lc", f"apply_patch <<E\n{PATCH}E"], "workdir": "/w"},
            "/srv",
            set(),
            {"/w/a.py", "/w/b.py", "/c.py"},
        ),
        ("shell", {"command": ["apply_patch", PATCH]}, "/", set(), {"/a.py", "/b.py", "/c.py"}),
        ("Grep", {"pattern": "x", "path": "src"}, "/srv", set(), set()),
    ],
)
def test_files(name, arguments, cwd, read, changed):
    excerpt = run(name, arguments, cwd)
    assert (excerpt.files_read, excerpt.files_changed) == (read, changed)
