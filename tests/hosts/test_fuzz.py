"""Seeded damage to every format. RECALL_FUZZ_EXAMPLES makes the run longer."""

import copy
import json
import os
import random
from compression import zstd
from contextlib import closing, suppress

import pytest

from recall.core.errors import RecallError
from recall.hosts.cursor import Cursor
from recall.hosts.opencode import OpenCode
from tests.hosts import chats
from tests.hosts.chats import LOGS
from tests.hosts.reading import Reader, append_bytes, lines, write, write_bytes

EXAMPLES = int(os.environ.get("RECALL_FUZZ_EXAMPLES", "40"))
ODD_VALUES = (None, True, -1, 2.5, 1e308, 10**30, "", "\ud83d", "\0", "<", "{", "../x", [], {})
every_log = pytest.mark.parametrize("name", LOGS)


def mutate(value, chance):
    """`value` with one part of it replaced, wrapped or removed."""
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        value = copy.copy(value)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        else:
            value[key] = mutate(value[key], chance)
        return value
    return chance.choice([*ODD_VALUES, [value], {"type": value}, json.dumps(value)])


def mutate_all(records, chance):
    return [mutate(record, chance) if chance.random() < 0.5 else record for record in records]


def damage(data, chance):
    data = bytearray(data)
    for _ in range(chance.randrange(3)):
        start = chance.randrange(len(data) + 1)
        data[start : start + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.3 else data)


def read_each(host, home):
    reader = Reader(host, home)
    with suppress(OSError, RecallError):
        reader.refresh()
    return sum(len(chat.messages) for chat in reader.chats.values())


@every_log
def test_appends_split_anywhere_give_one_reading(home, name):
    host, place, records = LOGS[name]
    data = lines(*records).replace(b"\\u00e9", "é".encode())
    path = write_bytes(home / place, data)
    whole = Reader(host, home).refresh().chat
    chance = random.Random(name)
    line_ends = [index for index, byte in enumerate(data) if byte == ord("\n")]
    random_cuts = [sorted(chance.sample(range(len(data)), 4)) for _ in range(EXAMPLES)]
    for cuts in (line_ends, [end + 1 for end in line_ends], *random_cuts):
        path.write_bytes(b"")
        reader = Reader(host, home)
        for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
            append_bytes(path, data[start:end])
            reader.refresh()
        assert (reader.chat.messages, reader.problems) == (whole.messages, []), cuts
        assert (reader.chat.cwd, reader.chat.files_changed) == (whole.cwd, whole.files_changed)


@every_log
def test_damaged_logs(home, name):
    host, place, records = LOGS[name]
    chance, survivors = random.Random(name), 0
    for _ in range(EXAMPLES * 3):
        data = damage(lines(*mutate_all(records, chance)), chance)
        cut = chance.randrange(len(data) + 1)
        path = write_bytes(home / place, data[:cut])
        reader = Reader(host, home).refresh()
        append_bytes(path, data[cut:])
        survivors += bool(reader.refresh().chats)
    assert survivors > EXAMPLES


def payloads(name):
    return [record.get("payload", record) for record in LOGS[name][2]]


DOCUMENTS = {
    "codex": (LOGS["codex"][1][:-1], {"session": {"id": "s"}, "items": payloads("codex")}),
    "gemini": (LOGS["gemini"][1][:-1], chats.GEMINI_HEADER | {"messages": payloads("gemini")}),
    "jcode": (
        ".jcode/sessions/s1.json",
        {"id": "s1", "messages": [entry["append_messages"][0] for entry in payloads("jcode")]},
    ),
    "grok": (
        ".grok/sessions/p/s1/summary.json",
        {"info": {"cwd": "/a"}, "generated_title": "A", "created_at": chats.TIME},
    ),
    "cursor": (".cursor/chats/h/s1/meta.json", {"cwd": "/a", "title": "A", "createdAtMs": 1}),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_damaged_documents(home, name):
    place, document = DOCUMENTS[name]
    chance, survivors = random.Random(name), 0
    if name in ("grok", "cursor"):
        write((home / place).with_name("updates.jsonl"), *LOGS["grok"][2])
        write(home / LOGS["cursor"][1], *LOGS["cursor"][2])
    for _ in range(EXAMPLES * 2):
        data = lines(mutate(mutate(document, chance), chance))
        write_bytes(home / place, damage(data, chance) if chance.random() < 0.3 else data)
        survivors += read_each(LOGS[name][0], home)
    assert survivors


def test_damaged_zstd(home):
    host, place, records = LOGS["codex"]
    chance, survivors = random.Random(0), 0
    for _ in range(EXAMPLES):
        write_bytes(home / f"{place}.zst", damage(zstd.compress(lines(*records)), chance))
        survivors += read_each(host, home)
    assert survivors


def cursor_editor(home, chance):
    path = home / ".config/Cursor/User/globalStorage/state.vscdb"
    with closing(chats.CursorDatabase(path)) as database:
        fields = {"name": "A", "workspaceIdentifier": {"id": "w"}, "lastUpdatedAt": 1}
        database.chat("s1", chats.CURSOR_BUBBLES, **fields)
        for key, value in database.connection.execute("SELECT * FROM cursorDiskKV").fetchall():
            database.put(key, json.dumps(mutate_all([json.loads(value)], chance)[0]))
    return Cursor, path


def cursor_store(home, chance):
    path = home / ".cursor/chats/h/s1/store.db"
    chats.cursor_store(path, mutate_all(chats.STORE_MESSAGES, chance), mutate("A", chance))
    return Cursor, path


def opencode_database(home, chance):
    path = home / ".local/share/opencode/opencode.db"
    turns = [(mutate(t, chance), mutate_all(p, chance)) for t, p in chats.OPENCODE_TURNS]
    odd = (None, "x", b"\xff", -1, 1e300)
    with closing(chats.OpenCodeDatabase(path)) as database:
        database.session("s1", turns, *(chance.choice(odd) for _ in range(4)))
    return OpenCode, path


def opencode_tree(home, chance):
    storage = home / ".local/share/opencode/storage"
    turn, parts = chance.choice(chats.OPENCODE_TURNS)
    write(storage / "message/s1/m.json", mutate(turn, chance))
    for number, part in enumerate(mutate_all(parts, chance)):
        write(storage / f"part/m/p{number}.json", part)
    session = {"directory": "/a", "title": "A", "time": {"created": 1}}
    return OpenCode, write(storage / "session/p/s1.json", mutate(session, chance))


@pytest.mark.parametrize("make", [cursor_editor, cursor_store, opencode_database, opencode_tree])
def test_damaged_stores(home, make):
    chance, survivors = random.Random(0), 0
    for number in range(EXAMPLES):
        host, path = make(home / str(number), chance)
        survivors += bool(Reader(host, home / str(number)).refresh().chats)
        data = bytearray(path.read_bytes())
        for _ in range(60):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        read_each(host, home / str(number))
    assert survivors
