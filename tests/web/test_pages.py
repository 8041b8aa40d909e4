import html
import re
import shutil
import time
from datetime import UTC, datetime

import httpx2
from hypothesis import given
from hypothesis import strategies as st

from recall import Recall
from recall.core.times import now_ms
from recall.history.archive import Archive
from recall.retrieval import injection_log
from recall.web import first_read
from recall.web.listening import Listener
from recall.web.markdown import markdown
from recall.web.marks import Marks
from recall.worker.health import record_run
from tests.chats import Chat
from tests.support import git, make_repo

PAGES = ("", "decisions", "timeline", "insights", "state", "state/values", "state/snapshots")


def text(answer, status=200):
    assert answer.status_code == status, answer.text
    main = answer.text.partition("<main")[2].replace("<mark>", "[").replace("</mark>", "]")
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())


def test_empty_pages_say_what_to_do(site):
    for page in PAGES:
        assert "recall " in text(site.get(page)).partition("open its link")[2]


def test_pages_do_not_wait_for_the_first_index(api, home, monkeypatch):
    monkeypatch.delenv("RECALL_AUTO_INDEX")
    monkeypatch.setattr(first_read, "_PATIENCE_SECONDS", 0.05)
    Chat(home).user("the queue drops jobs")
    api.remember("The queue needs a limit", user=True)
    listener = Listener(api, 0)
    client = httpx2.Client(follow_redirects=True, trust_env=False, verify=False)
    with listener.in_background(), client:
        with api.open(Archive).index.lock():  # as a long first read holds it
            url = client.get(listener.keys.link()).url
            page = text(client.get(url, params={"q": "queue"}))
            assert "being archived" in page and "needs a limit" in page
        deadline = time.monotonic() + 30
        while "being archived" in (page := text(client.get(url, params={"q": "queue"}))):
            assert time.monotonic() < deadline
        assert "drops jobs" in page


def test_bad_addresses_get_a_page_that_names_the_cause(site):
    for path, status, cause in (
        ("nowhere", 404, "no such page"),
        ("memory/mem_zz", 404, "mem_zz"),
        ("session/", 404, "no session"),
        ("session/claude:none", 404, "claude:none"),
        ("?q=a&since=someday", 400, "someday"),
        ("?project=/etc", 404, "no project"),
        ("?limit=-1", 400, "whole number"),
        ("timeline?cursor=x", 400, "cursor"),
        ("timeline?role=king", 400, "king"),
        ("insights?days=0", 400, "at least 1"),
        ("state/entity?kind=pr&id=1", 404, "no entity"),
    ):
        assert cause in text(site.get(path), status)


def test_search_filters(site, shop, home):
    Chat(home, cwd=shop.cwd).user("the queue drops jobs")
    Chat(home, cwd="/gone/blog").user("a queue of drafts")
    shop.index()
    shop.remember("The queue needs a limit", role="todo", agent="pi")
    shop.resolve(shop.remember("Drain the queue", role="todo")["id"], "Done")

    def found(**filters):
        page = text(site.get("", params={"q": "queue", **filters}))
        return {word for word in ("drops", "drafts", "limit", "Drain") if word in page}

    assert found() == found(q="queu") == {"drops", "drafts", "limit"}
    assert found(include_resolved=1, role="todo") == {"limit", "Drain"}
    assert found(project=shop.cwd) == {"drops", "limit"}
    assert found(project="/gone/blog") == {"drafts"}
    assert found(agent="pi") == found(since="1d") == {"limit"}
    assert found(role="user") == {"drops", "drafts"}


def test_a_parent_session_is_linked_only_if_it_is_archived(site, api, home):
    parent, child = Chat(home).user("First"), Chat(home).user("Second")
    api.index()
    for parent_id in (parent.id, "claude:gone"):
        api.open(Archive).db.run(
            "UPDATE sessions SET parent = ? WHERE id = ?", (parent_id, child.id)
        )
        page = site.get(f"session/{child.id}").text
        assert (f"/session/{parent_id}" in page) == (parent_id == parent.id)


def test_a_memory_shows_where_it_comes_from(site, shop, home):
    chat = Chat(home, cwd=shop.cwd).user("Where do jobs go?").assistant("Into Postgres, I think.")
    shop.index()
    (code := home / "shop" / "jobs.py").write_text("one")
    old = shop.decide("Jobs go to Redis", claim_key="queue")
    new = shop.decide("jobs.py writes to Postgres", claim_key="queue", cite=[f"{chat.id}:1"])
    code.write_text("two")
    answer = site.get(f"memory/{new['id']}")
    for part in ("Work 2026-03-01", "Jobs go to Redis superseded", "I think", "code changed"):
        assert part in text(answer)
    assert f"/session/{chat.id}?at=1" in answer.text
    assert "unknown on this device" in (page := text(site.get(f"memory/{old['id']}")))
    assert "writes to Postgres" in page


def test_correct_pin_resolve_and_publish_act_in_the_memorys_project(site, shop, home):
    git(home, "init", "-q", "--bare", "pool.git")
    shop.pool_add("team", str(home / "pool.git"), author="dev@example.com")
    old = shop.decide("No Redis", claim_key="queue", stance="forbids", subject="Redis")["id"]
    form = {"content": "No Redis,\r\never", "stance": "forbids", "subject": "Redis"}
    assert "Corrected" in text(site.post(f"memory/{old}/correct", data=form))
    [new] = shop.list_memories(current=True)
    assert (new["content"], new["supersedes"], new["stance"]) == ("No Redis,\never", old, "forbids")
    assert "Unpin" in text(site.post(f"memory/{new['id']}/pin"))
    assert "Published" in text(site.post(f"memory/{new['id']}/publish", data={"pool": "team"}))
    assert (shop.show(new["id"])["pinned"], shop.show(new["id"])["pools"]) == (True, ["team"])
    for origin in ({}, {"user": True}, {"scope": "session", "session": "claude:a"}):
        todo = shop.remember("Add retries", role="todo", **origin)["id"]
        page = text(site.post(f"memory/{todo}/resolve", data={"outcome": "They back off"}))
        assert "Resolved by They back off" in page
        assert shop.show(todo)["resolution_state"] == "resolved"


def test_a_refused_correction_keeps_what_was_typed(site, shop):
    memory = shop.decide("No Redis", claim_key="queue")["id"]
    form = {"content": "My long correction", "stance": "hates"}
    page = text(site.post(f"memory/{memory}/correct", data=form), 400)
    assert "hates" in page and "My long correction" in page


def test_a_memory_outlives_its_checkout(site, shop, home):
    shop.pool_add("team", str(home / "pool.git"), author="dev@example.com")
    memory = shop.remember("Ports start at 3000")["id"]
    todo = shop.remember("Add retries", role="todo")["id"]
    shutil.rmtree(shop.cwd)
    assert "Ports start" in text(site.get("timeline", params={"project": shop.cwd}))
    assert "Ports start" in text(site.get("", params={"project": shop.cwd, "q": "3000"}))
    assert "Published" in text(site.post(f"memory/{memory}/publish", data={"pool": "team"}))
    assert "Resolved by" in text(site.post(f"memory/{todo}/resolve", data={"outcome": "Added"}))
    assert "Corrected" in text(site.post(f"memory/{memory}/correct", data={"content": "At 4000"}))
    assert shop.show(shop.show(memory)["superseded_by"])["scope_id"] == shop.project.id
    assert "Retracted" in text(site.post(f"memory/{memory}/retract"))


def test_decisions_are_lines_for_each_project_and_requests_are_checked(site, shop, home):
    shop.decide("Use Redis", claim_key="queue")
    git(shop.cwd, "remote", "add", "origin", "https://example.com/acme/shop.git")
    shop.decide("Postgres only", claim_key="queue", stance="forbids", subject="Redis")
    shop.handoff("Half done")
    with Recall(cwd=make_repo(home / "blog")) as blog:
        blog.decide("Use cron", claim_key="queue")
    lines = shop.claim_histories(all_projects=True)
    assert [[entry["content"] for entry in line["entries"]] for line in lines] == [
        ["Use cron"],
        ["Use Redis", "Postgres only"],
    ]
    assert shop.claim_histories(all_projects=True, offset=1) == lines[1:]
    asked = {"request": "move the queue to Redis", "in": shop.cwd}
    page = text(site.get("decisions", params=asked))
    assert "Blocked by a decision" in page and "Use Redis superseded" in page
    assert "Blocked" not in text(site.get("decisions", params=asked | {"in": home / "blog"}))


def test_the_timeline_labels_and_pages(site, shop):
    for number in range(50):
        shop.remember(f"Fact {number}")
    shop.retract(shop.remember("Noise", role="note")["id"])
    shop.resolve(shop.remember("Chore", role="todo")["id"])
    assert "Chore" not in text(site.get("timeline"))
    answer = site.get("timeline?include_resolved=1")
    assert "Noise note retracted" in text(answer) and "Chore todo resolved" in text(answer)
    older = html.unescape(re.search(r'href="[^"]*/(timeline[^"]*)">Older', answer.text)[1])
    assert "Fact 0 " in text(site.get(older)) and "Fact 0 " not in text(answer)


def test_insights(site, shop, home):
    now = datetime.now(UTC).replace(minute=0)
    Chat(home, cwd=shop.cwd, start=now).user("one", "two")
    Chat(home, cwd=f"{shop.cwd}/src", start=now).user("three")
    Chat(home, cwd="/gone/blog", start=now).user("four")
    Chat(home, cwd=shop.cwd, start="2020-01-01T00:00:00").user("long ago")
    shop.index()
    rare, often, noise = (shop.remember(word)["id"] for word in ("Rare", "Often", "Noise"))
    for shown in (f"{rare} {often} {noise}", f"{often} {noise}"):
        entry = (now_ms(), "claude", "claude:a", shop.project.id, "start", shown, "x" * 700)
        injection_log.record(shop.local, injection_log.Entry(*entry), "hook")
    shop.retract(noise)
    record_run(shop.home, ["the disk is full"])
    found = shop.insights()
    assert found["agents"] == [{"name": "claude", "sessions": 3, "messages": 4}]
    assert found["projects"][0] == {"name": shop.cwd, "sessions": 2, "messages": 3}
    assert [day["agents"] for day in found["days"] if day["agents"]] == [found["agents"]]
    assert [(each["id"], each["injections"]) for each in found["top_memories"]] == [
        (often, 2),
        (rare, 1),
    ]
    assert [day["chars"] for day in found["injected"]] == [1400]
    assert shop.insights(repo="/gone/blog")["injected"] == []
    page = text(site.get("insights"))
    assert "Capture failing" in page and "the disk is full" in page and "700 characters" in page


def test_state_shows_statuses_and_differences(site, api):
    api.ent_put("pr", "a/b#1", {"items": "7"})
    for child, status in (("c1", "pending"), ("c2", "pending"), ("c3", "items")):
        api.child_put("pr", "a/b#1", "comments", child, status=status)
    api.state_snapshot()
    api.child_put("pr", "a/b#1", "comments", "c1", status="acted")
    api.state_snapshot()
    api.kv_set("cursor", "42")
    assert "comments acted 1 items 1 pending 1" in text(site.get("state"))
    page = text(site.get("state/entity", params={"kind": "pr", "id": "a/b#1", "status": "acted"}))
    assert "c1 acted" in page and "c2" not in page
    assert "cursor 42" in text(site.get("state/values"))
    assert "comments / c1 status pending acted" in text(site.get("state/snapshots"))
    assert "added kv cursor value 42" in text(site.get("state/snapshots?from=HEAD&to=now"))


def test_a_long_message_is_cut_around_the_hit_and_can_be_read_whole(site, api, home):
    output = "first " + "filler " * 5000 + "needle " + "filler " * 5000 + "last"
    chat = Chat(home).user("Look").tool("Bash", {"command": "cat log"}, output)
    api.index()
    page = text(site.get(f"session/{chat.id}?at=2&q=needle"))
    assert "[needle]" in page and "filler last" not in page
    assert output in text(site.get(f"session/{chat.id}?at=2&whole=1"))


def test_a_preview_is_one_line_without_markdowns_signs():
    preview = Marks("lock").excerpt("## Why\n**Use** `a<lock>` for «this», f(**kw)", 200)
    assert preview == "Why Use <code>a&lt;<mark>lock</mark>&gt;</code> for «this», f(**kw)"


PIECES = [
    *"<>\"'&`*[]()!|\n«»",
    "<script>",
    "![a](http://a/b)",
    "[a](javascript:b)",
    "```js\n",
    "a",
]


@given(st.lists(st.sampled_from([*PIECES, "a|b\n-|-:\n", '[a](http://b "c")'])).map("".join))
def test_text_never_becomes_markup_of_its_own(source):
    marks = Marks("a script")
    for page in (markdown(source, marks), marks.excerpt(source, 20), marks.snippet(source)):
        for name, attributes in re.findall(r"</?(\w*)([^>]*)>", page):
            assert not {name} & {"", "script", "img"}
            allowed = r'( (class|title|rel|target)="[^"]*"| href="https?://[^"]*")*'
            assert re.fullmatch(allowed, attributes)
