"""What holds for every host that keeps a JSONL log."""

import json
import os
import subprocess
import sys

import pytest

from recall.core.messages import TOOL_OUTPUT
from recall.hosts import decoding, jsonl
from recall.hosts.claude import Claude
from tests.hosts.chats import ASKED, CWD, LOGS, MS, TURNS, claude, text, tool_result, tool_use
from tests.hosts.reading import Reader, append, append_bytes, lines, write, write_bytes

every_log = pytest.mark.parametrize(("host", "place", "records"), LOGS.values(), ids=LOGS)


@pytest.fixture
def log(home):
    return write(home / ".claude/projects/p/s1.jsonl", claude("user", "u0", "first"))


@every_log
def test_a_chat_reads_the_same_in_every_host(home, host, place, records):
    write(home / place, *records)
    reader = Reader(host, home).refresh()
    assert reader.chat.turns == TURNS
    assert reader.problems == []
    if host.name != "cursor":
        assert reader.chat.cwd == CWD
        assert reader.chat.files_changed == {f"{CWD}/cart.py"}
        assert {message.ts for message in reader.chat.messages} == {MS}


@every_log
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n", b"\n\0\0\0", 1),
        lambda data: data.replace(b"\\u00e9", "é".encode()),
    ],
    ids=["bom", "crlf", "blank lines", "no last newline", "nuls", "raw utf-8"],
)
def test_the_way_a_file_is_saved_changes_nothing(home, host, place, records, resave):
    write_bytes(home / place, resave(lines(*records)))
    reader = Reader(host, home).refresh()
    assert (reader.chat.turns, reader.problems) == (TURNS, [])


@every_log
@pytest.mark.parametrize("damage", [b"\xff", b"\\ud83d", b"\\uDC00"])
def test_damaged_text_keeps_its_message(home, host, place, records, damage):
    write_bytes(home / place, lines(*records).replace(b"\\u00e9", damage))
    assert Reader(host, home).refresh().chat.prompts == [ASKED.replace("é", "\ufffd")]


@every_log
@pytest.mark.parametrize("batch_bytes", [1, 300])
def test_batch_size_changes_nothing(home, monkeypatch, host, place, records, batch_bytes):
    monkeypatch.setattr(jsonl, "BATCH_BYTES", batch_bytes)
    write(home / place, *records)
    reader = Reader(host, home).refresh()
    assert len(reader.batches) > 1
    assert not any(batch.continues for batch in reader.batches)
    assert reader.chat.turns == TURNS


@every_log
def test_a_rewritten_file_doubles_nothing_and_bookmarks_hold_no_text(home, host, place, records):
    path = write(home / place, *records)
    reader = Reader(host, home).refresh()
    write_bytes(path, b"\n" + lines(*records))
    assert [batch.continues for batch in reader.refresh().batches] == [False]
    assert reader.chat.turns == TURNS
    assert not any(word in str(reader.bookmarks) for word in ("cart", "price", "saved"))


@every_log
def test_a_file_of_unknown_records_is_named(home, host, place, records):
    path = write(home / place, {"event": "hello"})
    assert Reader(host, home).refresh().problems == [f"{path}: no record has a known format"]


@every_log
def test_an_empty_file_is_no_problem(home, host, place, records):
    write(home / place)
    reader = Reader(host, home).refresh()
    assert (reader.chats, reader.problems) == ({}, [])


def test_a_half_written_line_waits_and_a_whole_one_does_not(home, log):
    line = lines(claude("user", "", "second"))
    reader = Reader(Claude, home)
    for piece, prompts in ((line[:50], 1), (line[50:-1], 2), (b"\n" + line, 3)):
        append_bytes(log, piece)
        assert len(reader.refresh().chat.prompts) == prompts
    assert reader.problems == []


def test_broken_lines_are_named_without_their_text(home, log):
    offset = log.stat().st_size
    append_bytes(log, b'{"type": "user", "secret\n' + b"[1]\n" * 12)
    append(log, claude("user", "u1", "after"))
    reader = Reader(Claude, home).refresh()
    assert reader.chat.prompts == ["first", "after"]
    assert (
        reader.problems[0] == f"{log}: skipped the line at byte {offset}, which is not valid JSON"
    )
    assert reader.problems[-1] == f"{log}: skipped 3 more lines"


@pytest.mark.parametrize(
    "odd",
    [
        {"cwd": None, "gitBranch": 7, "isMeta": None, "origin": "human"},
        {"uuid": 12, "timestamp": {"at": 1}, "isSidechain": "false"},
        {"timestamp": float("nan")},
        {"timestamp": 10**400},
        {"message": "kept"},
        {"message": {"content": text("kept")}},
        {"message": {"content": [None, 3, "kept"], "model": []}},
        {"message": {"content": [{"type": "text", "text": ["kept"]}]}},
    ],
)
def test_a_field_of_an_unexpected_type_loses_no_message(home, log, odd):
    append(log, claude("user", "u1", "kept") | odd)
    reader = Reader(Claude, home).refresh()
    assert (reader.chat.prompts, reader.problems) == (["first", "kept"], [])


@pytest.mark.parametrize(
    "time", ["2026-03-01T11:00:00.250+01:00", "2026-03-01 10:00:00.250", MS, MS / 1000, str(MS)]
)
def test_spellings_of_a_time(time):
    assert decoding.epoch_ms(time) == MS


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="counts bytes through /proc")
def test_an_append_rereads_no_old_bytes(home, log):
    def bytes_read():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    append(log, *(claude("user", f"old{n}", "x" * 1000) for n in range(1000)))
    reader = Reader(Claude, home).refresh()
    append(log, claude("user", "new", "latest"))
    before = bytes_read()
    [batch] = reader.refresh().batches
    assert bytes_read() - before < 10_000
    assert batch.continues
    assert [message.text for message in batch.excerpts[0].messages] == ["latest"]


@pytest.mark.parametrize(("number", "grows"), [(0, True), (19, True), (10, False)])
def test_a_rewrite_is_detected(home, log, number, grows):
    records = [claude("user", f"u{n}", "old" + "." * 200) for n in range(20)]
    write(log, *records)
    os.utime(log, (1, 1))
    reader = Reader(Claude, home).refresh()
    records[number] = claude("user", f"u{number}", "new" + "." * 200)
    write(log, *records, *[{"type": "progress"}] * grows)
    assert reader.refresh().chat.prompts[-1].startswith("new")


def test_an_interrupted_first_read_starts_over(home, log, monkeypatch):
    monkeypatch.setattr(jsonl, "BATCH_BYTES", 1)
    append(log, claude("user", "u1", "second"))
    host = Reader(Claude, home).host
    bookmark = next(host.read(str(log), None)).bookmark
    assert [batch.continues for batch in host.read(str(log), bookmark)] == [False, False]


def test_a_50_mb_line_is_read(home, log):
    line = lines(claude("user", "u1", [tool_result("c", "@")])).replace(b"@", b"x" * 50_000_000)
    append_bytes(log, line)
    [batch] = Reader(Claude, home).host.read(str(log), None)
    last = batch.excerpts[0].messages[-1]
    assert (last.kind, len(last.text)) == (TOOL_OUTPUT, 50_000_000)


def test_a_line_past_the_limit_is_named(home, log, monkeypatch):
    monkeypatch.setattr(jsonl, "BATCH_BYTES", 1000)
    monkeypatch.setattr(decoding, "MAX_RECORD_BYTES", 1 << 20)
    append(log, claude("user", "u1", "x" * (2 << 20)), claude("user", "u2", "after"))
    reader = Reader(Claude, home).refresh()
    assert reader.chat.prompts == ["first", "after"]
    [problem] = reader.problems
    assert "longer than 1 MB" in problem


@pytest.mark.parametrize(("depth", "is_read"), [(200, True), (100_000, False)])
def test_nesting(home, log, depth, is_read):
    line = lines(claude("assistant", "u1", [tool_use("c", "Deep", "@")]))
    append_bytes(log, line.replace(b'"@"', b"[" * depth + b'"core"' + b"]" * depth))
    append(log, claude("user", "u2", "after"))
    reader = Reader(Claude, home).refresh()
    assert reader.chat.prompts == ["first", "after"]
    assert ("Deep: core" in dict(reader.chat.turns).values()) == is_read
    assert ("nested too deeply" in str(reader.problems)) != is_read


@pytest.mark.skipif(sys.platform != "linux", reason="needs free-form file names")
def test_odd_entries_in_a_folder(home, log):
    os.mkfifo(log.with_name("pipe.jsonl"))
    log.with_name("gone.jsonl").symlink_to("nowhere")
    log.with_name("loop.jsonl").symlink_to("loop.jsonl")
    write(log.with_name(os.fsdecode(b"\xff.jsonl")), claude("user", "u1", "named oddly"))
    reader = Reader(Claude, home).refresh()
    assert set(reader.chats) == {"s1", "\ufffd"}
    [problem] = reader.problems
    assert "loop.jsonl" in problem


def test_listing_loads_nothing_heavy():
    script = (
        "import sys, json, msgspec; before = set(sys.modules)\n"
        "from recall.hosts import claude, codex, cursor, gemini, grok, jcode, opencode, pi\n"
        "print(json.dumps(list(set(sys.modules) - before)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-P", "-c", script]))
    heavy = {
        "apsw",
        "compression.zstd",
        "pathlib",
        "glob",
        "dataclasses",
        "hashlib",
        "urllib.parse",
    }
    assert not heavy.intersection(loaded)
