"""`recall batch`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core.errors import RecallError
from tests.support import spawn

LINES = [
    ["kv", "set", "k", "a=b", "--ttl", "1h"],
    ["kv", "set", "--if-absent", "--", "--key", "--value"],
    ["kv", "set", "rule", "--- not an option"],
    ["kv", "set", "bytes", "/wA=", "--base64"],
    ["kv", "set", "gone", "x"],
    ["kv", "del", "gone", "--if-value=x"],
    ["set", "add", "s", "é\u2028"],
    ["set", "add", "s", "é\u2028"],
    ["set", "rem", "s", "absent"],
    ["ctr", "set", "n", "7"],
    ["ctr", "incr", "n", "-2"],
    ["ctr", "incr", "n"],
    ["ent", "put", "pr", "a=1", "x=1", "y=p=q"],
    ["ent", "put", "pr", "a=1", "--no-merge", "z="],
    ["child", "put", "pr", "1", "c", "a", "--status=open", "body=hi"],
    ["child", "put", "pr", "1", "c", "b", "--status", "open"],
    ["child", "supersede", "pr", "1", "c"],
    ["child", "del", "pr", "1", "c", "b"],
]


def test_lines_mean_what_the_same_words_mean_in_a_shell(cli, state, clock):
    for words in LINES:
        cli(*words)
    expected = list(state.rows())
    state.load([], replace=True)
    assert cli.json("batch", "\n".join(map(json.dumps, LINES))) == len(LINES)
    assert list(state.rows()) == expected
    assert len(expected) == 8


def test_a_file_as_windows_saves_it(state):
    text = '\ufeff["ctr","incr","n",5]\r\n\r\n  ["kv","set","k\u2028",1.50] \r\n'
    text += '\ufeff["ctr","incr","n"]'
    assert spawn("batch", stdin=text).out == "3\n"
    assert (state.ctr_get("n"), state.kv_get("k\u2028")) == (6, b"1.50")
    assert "save it as UTF-8" in spawn("batch", stdin=text.encode("utf-16"), code=1).err


@pytest.mark.parametrize(
    ("line", "cause", "code"),
    [
        ('["kv","set","k"', "not JSON", 2),
        ('{"op":"set"}', "array of strings", 2),
        ('["kv","set","k",null]', "array of strings", 2),
        ('["ctr","incr","a"] ["ctr","incr","b"]', "one array", 2),
        pytest.param("[" * 100_000, "array of strings", 2, id="deep"),
        ('["kv","get","k"]', "not a write", 2),
        ('["rollback","HEAD"]', "not a write", 2),
        ('["kv","set","k"]', "takes KEY VALUE", 2),
        ('["set","add","s","a","b"]', "takes NAME MEMBER", 2),
        ('["kv","set","k","v","--tll=5"]', "unknown option --tll", 2),
        ('["kv","set","k","v","--ttl"]', "takes a value", 2),
        ('["kv","set","k","v","--if-absent=no"]', "takes no value", 2),
        ('["kv","set","k","\\ud83d"]', "not UTF-8", 2),
        ('["kv","set","k","*","--base64"]', "not base64", 2),
        ('["ent","put","pr","1","open"]', "NAME=VALUE", 2),
        ('["ctr","incr","n",1.5]', "whole number", 2),
        ('["ctr","incr","n",9223372036854775807]', "overflow", 1),
        ('["kv","set","k","v","--if-value=w"]', "did not hold", 1),
    ],
)
def test_a_failing_line_is_named_and_undoes_the_rest(cli, state, line, cause, code):
    error = cli("batch", f'["ctr","incr","n"]\n\n{line}\n["ctr","incr","n"]', code=code).err
    assert "line 3: " in error
    assert cause in error
    assert list(state.rows()) == []


WORDS = st.sampled_from(sorted({word for line in LINES for word in line})) | st.text(max_size=5)
NEARLY_RIGHT = st.builds(
    lambda line, keep, more: json.dumps(line[:keep] + more),
    st.sampled_from(LINES),
    st.integers(1, 8),
    st.lists(WORDS | st.integers() | st.floats() | st.none() | st.lists(WORDS), max_size=3),
).map(str.encode)


@given(st.lists(NEARLY_RIGHT | st.binary(max_size=20), max_size=4))
def test_any_input_is_applied_whole_or_refused_clearly(api, lines):
    api.state.load([], replace=True)
    try:
        applied = api.state_batch(b"\n".join([b'["set","add","first","line"]', *lines]))
    except RecallError as error:
        assert str(error).startswith(("line ", "the batch is not UTF-8"))
        assert list(api.state.rows()) == []
    else:
        assert applied and api.state.set_has("first", "line")
