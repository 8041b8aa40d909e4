"""Secrets of every kind go in by every route, and none may be found under RECALL_HOME."""

import json
import os
from contextlib import closing, suppress
from pathlib import Path

import httpx2
import pytest

from recall import Recall
from recall.core.errors import NotFoundError, UsageError
from recall.hooks.entry import respond
from recall.operations.catalog import all_operations
from recall.operations.declaration import parameters, traits
from recall.pools.entries import Labels, Retraction
from recall.web.listening import Listener
from tests.chats import Chat
from tests.pools.team import Team, memory_id
from tests.secrets import everything_stored, planted_secrets
from tests.support import git, make_repo, mcp_client

SECRETS = planted_secrets("route")
TEXTS = [text for text, _ in SECRETS.values()]
ALL = "\n".join(TEXTS)
# Labels hold 1,024 characters at most.
HALVES = ("\n".join(TEXTS[:9]), "\n".join(TEXTS[9:]))
TOKEN = SECRETS["github_token"][0]
MARK = "canary"  # harmless text beside the secrets, which shows that the write arrived

# The arguments that each write needs. Every text parameter then takes the secrets in turn.
WRITES = {
    "remember": {"content": MARK},
    "decide": {"content": MARK, "claim_key": "key", "stance": "forbids", "subject": "Redis"},
    "handoff": {"summary": MARK},
    "supersede": {"id": "todo", "content": MARK, "stance": "forbids", "subject": "Redis"},
    "save_memory": {"content": MARK, "stance": "forbids", "subject": "Redis"},
    "mark": {"id": "todo", "stance": "forbids", "subject": "Redis"},
    "resolve": {"id": "todo", "outcome": MARK},
    "retract": {"id": "todo"},
    "forget": {"id": "todo"},
    "restore": {"id": "retracted"},
    "profile": {"entity": MARK},
    "mine": {},
    "capture": {"harness": "aider", "event": "turn_end", "text": f"User: {MARK}"},
    "tag": {"session_id": "chat", "tags": [MARK]},
    "onboard": {"name": MARK},
}
STORING_NO_FREE_TEXT = """
backup backup_restore distill embed_clear embed_index import_dump index migrate pin pool_bind
pool_remove pool_sync pool_unbind pool_vouch publish repair rules_cleanup setup skill_install
uninstall unpin untag worker config_unset
"""
SETTINGS = "config_set pool_add"  # kept as typed, or they would not work


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(make_repo(home / "shop"))
    monkeypatch.setattr("recall.operations.capture.text.hand_off", lambda *_, **__: None)
    with Recall() as recall:
        recall.register_project()
        yield recall


def assert_clean(recall, *, holds=MARK):
    """As the writes left it, and again with everything in the indexes."""
    stored = everything_stored(Path(recall.home))
    assert recall.repair()["ok"]
    stored += everything_stored(Path(recall.home))
    assert holds.encode() in stored
    assert [kind for kind, (_, core) in SECRETS.items() if core.lower().encode() in stored] == []


def test_every_write_is_accounted_for():
    writes = {
        name
        for name, function in all_operations().items()
        if traits(function).writes and ".state." not in function.__module__  # it keeps exact bytes
    }
    others = f"{STORING_NO_FREE_TEXT} {SETTINGS}".split()
    assert writes == {*WRITES, *others}


def values_for(parameter, text):
    if parameter.name == "metadata":
        return [{"note": text, text: 1, "nested": [{"list": [text]}]}, json.dumps({"note": text})]
    if parameter.name == "predicate":
        return [[f"{key}={text}"] for key in ("holds_while", "evaluator", "claim_key", "prompt")]
    return [[text] if parameter.is_list else text]


@pytest.mark.parametrize("name", WRITES)
def test_each_text_field_of_a_write(name, shop, home):
    (home / "shop/README.md").write_text(MARK)
    chat = Chat(home, cwd=shop.cwd).user(MARK)
    shop.index()

    def base():
        arguments = dict(WRITES[name])
        if "id" in arguments:
            todo = shop.remember(f"TODO: {MARK} {os.urandom(4).hex()}")["id"]
            if arguments["id"] == "retracted":
                shop.retract(todo)
            arguments["id"] = todo
        return arguments | ({"session_id": chat.id} if name == "tag" else {})

    shop.remember(f"{MARK} {ALL}")
    operation = getattr(shop, name)
    operation(**base())
    for parameter in parameters(all_operations()[name]).values():
        if parameter.choices or parameter.item_type in (int, float, bool) or parameter.help.local:
            continue
        for text in (*HALVES, TOKEN):
            for value in values_for(parameter, text):
                # An id, a time or a role refuses such text, and must not keep it either.
                with suppress(UsageError, NotFoundError):
                    operation(**base() | {parameter.name: value})
    assert_clean(shop)


def test_the_branch_and_the_calling_session(shop):
    git(shop.cwd, "checkout", "-q", "-b", TOKEN)
    git(
        shop.cwd, "remote", "add", "origin", SECRETS["url_password"][0].replace("postgres", "https")
    )
    with Recall(env={**os.environ, "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": TOKEN}) as agent:
        assert "REDACTED" in agent.remember(MARK)["branch"]
        with suppress(UsageError):
            agent.remember(MARK, scope="session", session=TOKEN)
    assert_clean(shop)


def test_documents_and_decision_records(shop, home):
    folder = home / "shop/docs/adr"
    folder.mkdir(parents=True)
    (folder.parent / "guide.md").write_text(f"# {MARK} {TOKEN}\n\n{ALL}\n", newline="\r\n")
    (folder.parent / f"{TOKEN}.md").write_text(MARK)
    for number, text in enumerate(TEXTS, 1):
        (folder / f"{number:04}-keys.md").write_text(
            f"# {number}. Use {text}\n\nDate: {text}\n\n## Status\n\nSuperseded by {text}\n\n"
            f"## Decision\n\n{text}\n"
        )
    assert shop.mine(max_chars=200)["decisions"] == len(TEXTS)
    (folder.parent / "guide.md").write_text(f"Edited\n\n{ALL}")
    assert shop.wake()["refreshed_sources"] == 1
    shop.remember(f"See docs/{TOKEN}.md", source_path=f"docs/{TOKEN}.md")
    assert_clean(shop)


def test_chats_and_what_is_distilled_from_them(shop, home):
    chat = Chat(home, cwd=shop.cwd).title(ALL).tool("Bash", {"command": ALL}, ALL)
    for text in TEXTS:
        chat.user(f"From now on, always deploy the {MARK} with {text}").assistant(f"Done: {text}")
        chat.tool("Read", {"file_path": f"/work/{text}"}, MARK)
    shop.index()
    shop.distill()
    assert shop.list_memories(source_kind=["extracted"])
    assert_clean(shop)


def leaves(value, path=()):
    """The path to each text in JSON data."""
    if isinstance(value, str):
        yield path
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))


def test_each_text_field_of_a_dump(shop, home):
    chat = Chat(home, cwd=shop.cwd).user(MARK).tool("Read", {"file_path": "/work/a.py"}, MARK)
    shop.index()
    shop.tag(chat.id, [MARK])
    (home / "shop/a.py").touch()
    todo = shop.remember("TODO: mend a.py", cite=[f"{chat.id}:0"], metadata={"note": MARK})
    shop.resolve(todo["id"], MARK)
    shop.decide(MARK, claim_key="key", stance="forbids", subject="Redis", holds_while=MARK)
    shop.forget(shop.remember("noise")["id"], destroy=True)
    dump = home / "dump.jsonl"
    shop.dump(str(dump))
    header, *lines, _ = dump.read_text().splitlines()
    ids = [memory["id"] for memory in shop.list_memories(include_resolved=True)]
    planted = []
    for position, line in enumerate(lines):
        is_chat = chat.name in line and json.loads(line)["type"] != "memory"
        group = [each for each in lines if chat.name in each and '"type":"memory"' not in each]
        for *parents, last in leaves(json.loads(line)):
            for text in HALVES:
                inner = entry = json.loads(lines[position])
                for key in parents:
                    inner = inner[key]
                inner[last] = text
                copies = [json.dumps(entry) if each == line else each for each in group]
                copy = "\n".join(copies) if is_chat else json.dumps(entry)
                # Under new ids, or it would be skipped as known.
                fresh = str(len(planted)).translate(str.maketrans("0123456789", "bcdefghijk"))
                for id_ in ids:
                    copy = copy.replace(id_, id_[:12] + fresh.rjust(18, "a"))
                planted.append(copy.replace(chat.name, fresh) if is_chat else copy)
    named = {TOKEN: "mark"}
    memory = next(json.loads(line) for line in lines if todo["id"] in line and "events" in line)
    events = [event | {"files": named} for event in memory["events"]]
    keyed = {"id": memory_id("z"), "files": named, "pools": [TOKEN], "events": events}
    planted.append(json.dumps(memory | keyed))
    dump.write_text("\n".join([header, *planted, '{"type":"end"}']))
    with Recall(home / "other") as other:
        result = other.import_dump(str(dump))
        assert result["memories"] > 50 and result["sessions"] > 5
        assert_clean(other)


def test_the_drop_folder(shop, home):
    folder = home / ".recall/drop"
    (folder / TOKEN).mkdir(parents=True)
    files = {
        "plain.md": f"User: {MARK}\n{ALL}",
        f"{TOKEN}.md": f"User: {MARK} named",
        "fields.md": f"---\ntitle: {TOKEN}\nsession_id: {TOKEN}\nnote: {TOKEN}\n---\n{MARK}",
        "folder.md": f"---\ncwd: {home / TOKEN}\n---\n{MARK} there",
        f"{TOKEN}/inside.md": f"User: {MARK} inside",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
        os.utime(folder / name, (0, 0))
    shop.worker()
    assert len(shop.sessions()) >= len(files) - 1
    assert_clean(shop)


def test_hook_prompts_and_the_injection_log(shop, home):
    def hook(event, session, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": shop.cwd, **fields}
        return respond(payload, [], os.environ)

    shop.decide(
        f"Use Postgres as the {MARK} database",
        claim_key="db",
        stance="requires",
        subject="Postgres",
    )
    shop.decide("Never log tokens", claim_key="log", stance="forbids", subject="logging tokens")
    for number, text in enumerate(TEXTS):
        assert hook("UserPromptSubmit", f"a{number}", prompt=f"Replace Postgres with {text}")
        hook("UserPromptSubmit", f"b{number}", prompt=f"Use {text} as the {MARK} database")
        hook("UserPromptSubmit", f"c{number}", prompt=f"Log the token {text}")
    assert hook("SessionStart", "start")
    assert len(shop.injections(limit=100)) > len(TEXTS)
    assert_clean(shop)


def test_records_pulled_from_a_pool(tmp_path):
    team = Team(tmp_path, lambda: str(tmp_path / "pool.git"))
    with team.join("ana") as ana, team.join("careless") as careless:
        labels = ("claim_key", "subject", "agent", "branch", "commit", "source_path", "source_ref")
        for letter, text in zip("ab", HALVES, strict=True):
            record = careless.record(
                memory_id(letter),
                f"{MARK} {ALL}",
                stance="forbids",
                predicate={"holds_while": text},
                metadata={text: [text]},
                files={text: "mark", "a.py": text},
                **dict.fromkeys(labels, text),
            )
            team.append(
                careless.signed(record),
                careless.signed(Labels(record.id, 1, text, "requires", text, 5)),
                careless.signed(Retraction(record.id, 1, True, text)),
                careless.signed(careless.record(memory_id("c"), MARK, role=text)),
            )
        assert ana.sync()["pulled"] >= 2
        assert_clean(ana)


def test_mcp(shop):
    with mcp_client(cwd=shop.cwd) as call:
        for text in HALVES:
            fields = {"agent": text, "source_ref": text, "metadata": {"note": text}}
            call("memory_save", content=f"{MARK} {ALL}", detail=text, tags=[text], **fields)
            call("memory_decide", content=ALL, claim_key=text, stance="forbids", subject=text)
            call("memory_handoff", summary=ALL, next_step=[text], session_id=text)
            call("memory_retract", id=shop.remember(MARK)["id"], reason=text)
            call("memory_recall", query=text)
            call("memory_check", request=text)
    assert_clean(shop)


def test_http(shop):
    listener = Listener(shop, 0)
    with listener.in_background():
        keys = listener.keys
        headers = {"authorization": f"Bearer {keys.token}"}
        with closing(
            httpx2.Client(base_url=keys.address, headers=headers, trust_env=False)
        ) as http:
            for name, arguments in {
                "remember": {"content": f"{MARK} {ALL}", "metadata": {"note": ALL}},
                "handoff": {"next_step": TEXTS},
                "capture": {"harness": "aider", "event": "turn_end", "text": f"User: {ALL}"},
                "search": {"query": TOKEN},
            }.items():
                http.post(f"/api/{name}", json=arguments).raise_for_status()
    assert_clean(shop)
