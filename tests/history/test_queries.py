from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.history import proposals
from recall.search.dates import named_periods
from recall.search.query import parse_query
from tests.chats import Chat

TEXTS = {
    "apostrophe": "I don't trust it",
    "ticket": "Ticket POL-358 is open",
    "other-ticket": "Ticket POL-359 is open, 358 are closed",
    "negation": "That is not it",
    "record": "See DEC-0054",
    "todo": "TODO: fix the retry",
    "path": "Look at src/a/b.py first",
    "dotfile": "Load the .env file",
    "flag": "Never push with --force here",
    "plain-force": "The force is weak here",
    "cpp": "The engine is C++ code",
    "c": "Plan C is simpler",
    "snake": "Call atomic_write_json there",
    "camel": "Rename parseHttpHeader now",
    "version": "Released 2026.4.10 of @scope/pkg",
    "accent": "Le café de Zoë, déjà",
    "decomposed": "Une re\u0301sume\u0301 courte",
    "japanese": "サンドボックス修正テスト",
    "touching": "用Redis做缓存",
    "korean": "데이터베이스를 옮겼다",
    "stem": "We were migrating the queues",
    "irregular": "She wrote the exporter",
}


@pytest.fixture
def found(api, home):
    for name, text in TEXTS.items():
        Chat(home, name).user(text)
    api.index()
    return lambda query, **options: [hit["source_id"] for hit in api.find(query, **options)]


def test_what_people_type_finds_its_message_first(found, api):
    expected = {
        "don't": "apostrophe",
        "don’t": "apostrophe",
        "POL-358": "ticket",
        '"pol-358"': "ticket",
        "TODO: fix": "todo",
        "NOT": "negation",
        "DEC-0054": "record",
        "src/a/b.py": "path",
        "a/b": "path",
        ".env": "dotfile",
        "--force": "flag",
        "C++": "cpp",
        "atomic_write_json": "snake",
        "atomicWriteJson": "snake",
        "write json": "snake",
        "parseHttpHeader": "camel",
        "parsehttpheader": "camel",
        "parse_http_header": "camel",
        "http header": "camel",
        "2026.4.10": "version",
        "@scope/pkg": "version",
        "cafe zoe": "accent",
        "résumé": "decomposed",
        "サンドボックス": "japanese",
        "修正": "japanese",
        "正": "japanese",
        "redis": "touching",
        "Redis做": "touching",
        "缓存": "touching",
        "데이터베이스": "korean",
        "migrate queue": "stem",
        "migra*": "stem",
        "migratin*": "stem",
        "who did write the exporter?": "irregular",
    }
    assert {query: found(query)[0] for query in expected} == expected
    assert [query for query in expected if "«" not in api.find(query)[0]["snippet"]] == []


def test_identifiers_do_not_match_their_look_alikes(found):
    assert found("POL-358") == ["ticket"]
    assert found("C++") == ["cpp"]
    assert found("POL-357") == []


def test_operators(found):
    assert set(found("exporter OR retry")) == {"irregular", "todo"}
    assert found("ticket -closed") == ["ticket"]
    assert found('ticket -"are closed"') == ["ticket"]
    assert found('"force is weak" push') == ["plain-force"]
    assert found('"weak force"') == []


def test_close_spellings_are_labelled(found, api):
    [hit] = api.find("exportr")
    assert (hit["source_id"], hit["corrected_query"]) == ("irregular", "exporter")
    assert "corrected_query" not in api.find("exporter")[0]


def test_any_text_is_a_query(found):
    pieces = st.sampled_from(
        ['"', "-", "*", " OR ", "(", "ticket", " ", "\\", "修", "\0", "may 31"]
    )

    @given(st.lists(pieces | st.text(max_size=4), max_size=12).map("".join))
    def check(query):
        assert set(found(query)) <= set(TEXTS)

    check()
    assert len(found("")) == len(TEXTS)
    assert found('ticket "') == found("ticket")


def test_all_terms_lead_and_people_outrank_tools(api, home):
    Chat(home, "partial").user("walrus walrus walrus")
    Chat(home, "tool").tool("Bash", {"command": "make"}, "walrus queues walrus queues")
    Chat(home, "person").user("A long remark on other things, the walrus queue among them. " * 3)
    api.index()
    hits = api.find("walrus queue")
    assert [(hit["source_id"], hit.get("partial")) for hit in hits] == [
        ("person", None),
        ("tool", None),
        ("partial", True),
    ]
    assert [hit["rank"] for hit in hits] == [1, 2, 3]


def test_arguments_and_deep_output_are_searchable_once(api, home):
    output = "filler line\n" * 20_000 + "RuntimeError: shard zibu is read-only"
    Chat(home).user("go").tool("Bash", {"command": "./migrate --target kova"}, output)
    api.index()
    [call], [result] = api.find("kova", per_session=0), api.find("zibu", per_session=0)
    assert (call["msg_idx"], result["msg_idx"], result["role"]) == (1, 2, "tool")
    assert "shard «zibu» is read-only" in result["snippet"]


def test_a_crowded_session_does_not_leave_the_page_short(api, home):
    Chat(home, "crowded").user(*["heron heron"] * 1500)
    for number in range(5):
        Chat(home, f"quiet-{number}").user("one heron among many other and longer words")
    api.index()
    assert len(api.find("heron")) == 6
    assert len(api.find("heron", per_session=3)) == 8
    assert len(api.find("heron", per_session=0, limit=2000)) == 1505
    assert len(api.find("heron", within="crowded", limit=40)) == 40


def test_a_named_time_lifts_its_session(api, home):
    now = datetime.now(UTC)
    for name, days in (("old", 200), ("recent", 6), ("newest", 0)):
        Chat(home, name, start=now - timedelta(days=days)).user("the deploy broke")
    api.index()
    then = now - timedelta(days=200)
    assert api.find("deploy broke")[0]["source_id"] == "newest"
    assert api.find(f"what broke the deploy in {then:%B %Y}?")[0]["source_id"] == "old"
    assert api.find("the deploy that broke 6 days ago")[0]["source_id"] == "recent"


def test_an_answer_gains_from_the_question_before_it(api, home):
    Chat(home, "a-unrelated").user("Shall we have lunch?").assistant("Seven attempts.")
    Chat(home, "b-related").user("Are webhooks retried?").assistant("Seven attempts.")
    api.index()
    replies = [hit for hit in api.find("webhook attempts", per_session=0) if hit["msg_idx"] == 1]
    assert [hit["source_id"] for hit in replies] == ["b-related", "a-unrelated"]


def test_titles_are_searched_and_follow_renames(api, home):
    chat = Chat(home).user("hello").title("Pelican rollout")
    api.index()
    assert [hit["role"] for hit in api.find("pelican")] == ["title"]
    chat.title("Osprey rollout")
    api.index()
    assert api.find("pelican") == []
    assert api.find("osprey")[0]["title"] == "Osprey rollout"


@pytest.mark.parametrize("sifted", [True, False])
def test_a_filter_holds_however_it_is_applied(api, home, monkeypatch, sifted):
    monkeypatch.setattr(proposals, "_MANY_SESSIONS", 0 if sifted else 1000)
    Chat(home, "loud", "/work/other").user(*["heron heron"] * 1000)
    Chat(home, "quiet", "/work/shop").user("one heron among many other words", "an otter")
    api.index()
    for word in ("heron", "otter"):
        assert [hit["source_id"] for hit in api.find(word, repo="/work/shop")] == ["quiet"]


def test_pasted_boilerplate_does_not_fill_the_page(api, home):
    for number in range(5):
        Chat(home, f"pasted-{number}").user(f"Task {number}\nKeep the flags, keep all flags")
    Chat(home, "answer").user("Our flags are kept in a file beside many other settings of the app")
    api.index()
    hits = [hit["source_id"] for hit in api.find("where do we keep feature flags?")]
    assert hits.index("answer") <= 1 and len(hits) == 6


@pytest.mark.parametrize(("word", "typed"), [("İstanbul", "istanbul"), ("Größe", "grosse")])
def test_letters_that_change_length_when_folded(api, home, word, typed):
    Chat(home).user(f"The {word} office")
    api.index()
    for query in (word, typed):
        [hit] = api.find(query)
        assert hit["snippet"] == f"The «{word}» office"


def test_a_leap_day_and_a_count_of_days_name_periods():
    assert named_periods("the outage on February 29")
    [period] = named_periods("deploys in the last 3 days")
    assert round((period.end_ms - period.start_ms) / 86_400_000) == 3
    assert [clause.text for clause in parse_query("deploys past two weeks").clauses] == ["deploys"]
