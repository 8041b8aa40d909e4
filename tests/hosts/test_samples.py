"""Real transcripts, checked against the table that comes with them."""

import re
from collections import Counter

import pytest

from recall.core.messages import PROMPT, REPLY
from recall.hosts.opencode import OpenCode
from tests.hosts.chats import LOGS
from tests.hosts.reading import Reader
from tests.support import SHARED, needs_shared

SAMPLES = SHARED / "hosts/samples"
HOSTS = {name: LOGS[name][0] for name in ("codex", "cursor", "gemini", "grok", "pi")}
HOSTS |= {"claude-code": LOGS["claude"][0], "opencode": OpenCode}
# The table counts the copy of a prompt that compaction made.
PROMPT_COUNTS = {"session-2026-06-12T08-36-6fa49bec.jsonl": 2}
BOILERPLATE = (
    r"<(system-reminder|command-name|local-command|ide_|task-notif|bash-|environment_context"
    r"|user_instructions|user_query|session_context|hook_context|scratchpad|state_snapshot)"
    r"|^(# AGENTS\.md|Caveat:|\[Request interrupted|This session is being|Read the output file)"
)

pytestmark = [needs_shared, pytest.mark.parametrize("folder", HOSTS)]


def listed_files(folder):
    section = (SAMPLES / "SOURCES.md").read_text().partition(f"## {folder}/")[2].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| `([^` ]+)[^|]*\|.*\| (.+) \| (\d+) \|$", section)
    return [(SAMPLES / folder / name, phrase, int(count)) for name, phrase, count in rows]


def test_typed_phrases_and_prompt_counts(folder):
    host = Reader(HOSTS[folder], SAMPLES / folder).host
    sources = [path for path, _ in host.sources([])]
    assert listed_files(folder)
    for listed, phrase, count in listed_files(folder):
        prompts = [
            " ".join(message.text.split())
            for path in sources
            if path == str(listed) or path.startswith(f"{listed}/")
            for batch in host.read(path, None)
            for excerpt in batch.excerpts
            for message in excerpt.messages
            if message.kind == PROMPT
        ]
        assert len(prompts) == PROMPT_COUNTS.get(listed.name, count), listed
        assert phrase == "(none)" or any(phrase in prompt for prompt in prompts), listed


def test_nothing_is_doubled_and_no_boilerplate_remains(folder):
    reader = Reader(HOSTS[folder], SAMPLES / folder).refresh()
    assert reader.chats
    assert reader.problems == []
    for name, chat in reader.chats.items():
        assert chat.cwd or folder == "cursor", name
        assert not [prompt for prompt in chat.prompts if re.search(BOILERPLATE, prompt)], name
        assert not [message for message in chat.messages if "INJECTED-" in message.text], name
        uids = Counter(message.uid for message in chat.messages if message.uid)
        prose = Counter((m.kind, m.ts, m.text) for m in chat.messages if m.kind <= REPLY)
        assert set((uids + prose).values()) <= {1}, name
