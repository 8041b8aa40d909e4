import pytest

from recall.core.messages import ECHO, PROMPT, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.pi import Omp, Pi
from tests.hosts.chats import LOGS, PI_HEADER, TURNS, pi, pi_call
from tests.hosts.reading import Reader, write

_, PLACE, RECORDS = LOGS["pi"]
_, OMP_PLACE, _ = LOGS["omp"]


def test_the_upgrade_from_version_1_doubles_nothing(home):
    path = write(home / PLACE, *RECORDS)
    reader = Reader(Pi, home).refresh()
    upgraded = [record | {"id": f"{number:08x}"} for number, record in enumerate(RECORDS[1:])]
    write(path, PI_HEADER | {"version": 3}, *upgraded, pi("user", "next"))
    assert reader.refresh().chat.turns == [*TURNS, (PROMPT, "next")]


def test_roles_and_other_records(home):
    write(
        home / PLACE,
        PI_HEADER,
        {"type": "session_info", "name": "Cart"},
        {"type": "custom_message", "content": "injected"},
        {"type": "compaction", "summary": "so far"},
        *(pi(role, "injected") for role in ("system", "custom", "developer")),
        pi("user", '<skill name="x" location="/y">\nsteps\n</skill>\n\ngo'),
        pi("assistant", []),
        pi("bashExecution", "", command="ls", output="a.py"),
    )
    chat = Reader(Pi, home).refresh().chat
    assert chat.turns == [(PROMPT, "go"), (TOOL_CALL, "bash: ls"), (TOOL_OUTPUT, "a.py")]
    assert chat.title == "Cart"


@pytest.mark.parametrize(
    "link",
    [
        {"parentSession": "/x/2026-01-01T00-00-00-000Z_s_0.jsonl"},
        {"branchedFrom": "C:\\x\\2026-01-01T00-00-00-000Z_s_0.jsonl"},
        {"parentSession": "s_0"},
    ],
)
def test_a_fork_names_its_parent(home, link):
    write(home / PLACE, PI_HEADER | link, *RECORDS[1:])
    chat = Reader(Pi, home).refresh().chat
    assert (chat.parent_id, chat.is_subagent, chat.turns) == ("s_0", False, TURNS)


def test_omp_rewrites_its_title_in_place(home):
    path = write(home / OMP_PLACE, {"type": "title", "title": "One"}, *RECORDS)
    reader = Reader(Omp, home).refresh()
    assert reader.chats["s1"].title == "One"
    write(path, {"type": "title", "title": "Two"}, *RECORDS, pi("user", "next"))
    assert (reader.refresh().chat.title, reader.chat.turns) == ("Two", [*TURNS, (PROMPT, "next")])


def test_an_omp_subagent(home):
    path = home / OMP_PLACE.removesuffix(".jsonl") / "Scout.jsonl"
    write(path, PI_HEADER | {"id": "s2"}, pi("user", "look"))
    chat = Reader(Omp, home).refresh().chats["s2"]
    assert (chat.parent_id, chat.is_subagent, chat.turns) == ("s1", True, [(TOOL_CALL, "look")])


@pytest.mark.parametrize(
    ("tool", "arguments", "kinds"),
    [
        ("write", {"path": "xd://mcp__recall_memory_search", "content": "{}"}, [ECHO]),
        ("bash", {"command": "mcp__recall_memory_search --query cart | head"}, [ECHO]),
        ("bash", {"command": "mcp-recall memory search --query cart"}, [ECHO]),
        ("eval", {"code": "await tool.recall_search({query: 'cart'})"}, [TOOL_CALL, ECHO]),
    ],
)
def test_what_omp_gets_from_recall_is_left_out(home, tool, arguments, kinds):
    write(home / OMP_PLACE, PI_HEADER, pi("user", "go"), *pi_call("c", tool, arguments, "hits"))
    turns = Reader(Omp, home).refresh().chat.turns
    assert [kind for kind, _ in turns] == [PROMPT, *kinds]
