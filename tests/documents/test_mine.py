import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core.context import Context
from recall.memory.documents import refresh_documents
from recall.memory.documents.chunks import chunks
from recall.memory.store import MemoryStore
from tests.support import git, make_repo, spawn

ARCHITECTURE = "# Architecture\n\nThe parser keeps a cache.\n\n## Cache\n\nIt lives in SQLite.\n"

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and FIFOs")


def sections(*names):
    return "".join(f"## {name}\n\n{f'All about {name}. ' * 110}\n\n" for name in names)


def refresh():
    with Context() as ctx:
        return tuple(refresh_documents(ctx))


def test_a_dry_run_previews_and_stores_nothing(repo, cli):
    repo.write("docs/architecture.md", ARCHITECTURE)
    repo.write("README.md", "# orbit")
    out = cli("mine", "--dry-run", "docs").out
    assert f"root: {repo.root / 'docs'}\n" in out
    assert "files_scanned: 1\n" in out and "added: 0\n" in out
    assert out.endswith("dry-run\twould-add\tdocs/architecture.md\tchunk 1 lines 1-7\n")
    assert repo.memories() == []


def test_mining_twice_stores_once(repo, cli):
    repo.write("docs/architecture.md", ARCHITECTURE)
    assert cli.json("mine")["added"] == 1
    again = cli.json("mine")
    assert (again["added"], again["duplicates"]) == (0, 1)
    [chunk] = repo.memories()
    assert (chunk.role, chunk.validity, chunk.source_kind) == ("source", "unknown", "file")
    assert cli.json("search", "sqlite")["results"][0]["source_ref"] == "chunk 1 lines 1-7"


@given(st.lists(st.text("ab #`-", max_size=60), min_size=1, max_size=30), st.integers(20, 80))
def test_chunks_hold_all_the_text_at_the_lines_they_name(lines, size):
    found = list(chunks(lines, size))
    assert "".join("".join(c.text for c in found).split()) == "".join("".join(lines).split())
    for text, first, last in found:
        assert 0 < len(text) <= size
        assert text in "\n".join(lines[first - 1 : last]) and text.count("\n") == last - first


def test_an_edit_stales_only_its_chunk_and_undoing_it_revives_that(repo, cli):
    repo.write("guide.md", sections("alpha", "beta", "gamma"))
    cli("mine")
    alpha, beta, gamma = repo.memories()
    repo.write("guide.md", "\n\n" + sections("alpha", "delta", "gamma"))
    assert refresh() == (1, 1)
    now = {memory.id: memory for memory in repo.memories()}
    assert [now[m.id].validity for m in (alpha, beta, gamma)] == ["unknown", "stale", "unknown"]
    assert now[alpha.id].source_ref == "chunk 1 lines 3-5"
    repo.write("guide.md", sections("alpha", "beta", "gamma"))
    cli("mine")
    assert repo.memories(current=True) == [alpha, beta, gamma]


def test_wake_follows_a_file_that_goes_and_returns(repo, cli):
    path = repo.write("README.md", "Orbit parses elements.")
    cli("mine")
    path.unlink()
    gone = cli.json("wake")
    assert (gone["staled_memories"], gone["results"]) == (1, [])
    assert refresh() == (0, 0)
    repo.write("README.md", "Orbit parses elements.")
    assert "Orbit parses" in cli("wake").out
    assert len(repo.memories()) == 1


def test_an_unchanged_project_loads_no_miner_and_a_hook_never_mines(repo, cli):
    repo.write("README.md", "one")
    cli("mine")
    imports = spawn("wake", PYTHONPROFILEIMPORTTIME="1").err
    assert "documents.ledger" in imports and "pathspec" not in imports
    repo.write("README.md", "another")
    with Context() as ctx:
        ctx.open(MemoryStore).read_only = True
        assert tuple(refresh_documents(ctx)) == (0, 0)


def test_a_copy_is_stored_once_and_takes_over_when_the_original_goes(repo, cli):
    original = repo.write("a.md", "The same words.")
    repo.write("b.md", "The same words.")
    assert cli.json("mine")["duplicates"] == 1
    assert repo.paths() == ["a.md"]
    original.unlink()
    refresh()
    assert repo.paths() == ["b.md"]


def test_what_a_person_did_to_a_chunk_outlasts_mining(repo, cli):
    for name in ("forgotten", "destroyed", "stale"):
        repo.write(f"{name}.md", f"This one is {name}.")
    ids = {row["path"]: row["id"] for row in cli.json("mine")["results"]}
    cli("forget", ids["forgotten.md"])
    cli("forget", ids["destroyed.md"], "--destroy")
    cli("mark", ids["stale.md"], "--validity", "stale")
    assert cli.json("mine")["added"] == 0
    assert cli.json("list", "--current") == []


def test_ignore_files_nest_as_in_git(repo, cli):
    names = ["a.md", "x.draft.md", "docs/keep.draft.md", "docs/local.md", "docs/deep/local.md"]
    for name in (*names, "gen/back.md", "mine.md", "private/a.md"):
        repo.write(name, name)
    repo.write(".gitignore", "\ufeff*.draft.md\r\n\r\ngen/\r\n!gen/back.md\r\n")
    repo.write("docs/.gitignore", "!keep.draft.md\n/local.md\n")
    repo.write(".git/info/exclude", "mine.md\n")
    repo.write(".recallignore", "private/\n")
    cli("mine")
    assert repo.paths() == ["a.md", "docs/deep/local.md", "docs/keep.draft.md"]
    unignored = git(repo.root, "ls-files", "--others", "--exclude-standard", "*.md").split()
    assert unignored == [*repo.paths(), "private/a.md"]
    assert "excluded by .recallignore" in cli("mine", "private/a.md").err


def test_a_file_that_becomes_ignored_turns_stale_and_is_not_read_again(repo, cli):
    repo.write("notes.md", "public")
    cli("mine")
    repo.write(".recallignore", "notes.md")
    repo.write("notes.md", "now confidential")
    refresh()
    assert [(m.content, m.validity) for m in repo.memories()] == [("public", "stale")]


def test_settings_and_flags_choose_files(repo, cli):
    hidden = [".github/SECURITY.md", ".github/pull_request_template.md", ".notes/a.md"]
    for name in (*hidden, "node_modules/x/README.md", "vendor/ours/spec.yaml", "old/a.md", "a.py"):
        repo.write(name, name)
    make_repo(repo.root / "submodule")
    repo.write("submodule/README.md", "another project")
    cli("mine")
    assert repo.paths() == [".github/SECURITY.md", "old/a.md"]
    cli("config", "set", "mine.include_paths", "vendor/ours/*.yaml")
    cli("config", "set", "mine.exclude_paths", "old/**")
    cli("mine", "--include-hidden")
    cli("mine")
    assert repo.paths() == [*hidden, "vendor/ours/spec.yaml"]
    assert cli.json("mine", "--limit", 1)["files_scanned"] == 1


@posix
def test_links_never_lead_outside(repo, cli, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "diary.md").write_text("diary")
    repo.write("docs/agents.md", "rules")
    repo.write("rules.cfg", "linked rules")
    links = {
        "diary.md": "../outside/diary.md",
        "folder": "../outside",
        "loop": ".",
        "git.md": ".git/config",
        "CLAUDE.md": "docs/agents.md",
        "RULES.md": "rules.cfg",
    }
    for name, target in links.items():
        (repo.root / name).symlink_to(target)
    os.mkfifo(repo.root / "pipe.md")
    cli("mine")
    assert repo.paths() == ["RULES.md", "docs/agents.md"]
    assert "leads outside" in cli("mine", "folder", code=2).err
    (repo.root / "docs/agents.md").unlink()
    (repo.root / "docs/agents.md").symlink_to(tmp_path / "outside" / "diary.md")
    refresh()
    assert repo.paths() == ["RULES.md"]
    cli("config", "set", "mine.follow_repo_symlinks", "false")
    cli("mine")
    assert repo.paths() == []


def test_line_ends_and_a_bom_change_nothing(repo, cli):
    repo.write("a.md", ARCHITECTURE)
    cli("mine")
    clean = repo.memories()
    repo.write("a.md", "\ufeff" + ARCHITECTURE.replace("\n", "\r\n"))
    assert cli.json("mine")["duplicates"] == 1
    assert repo.memories() == clean


def test_files_that_cannot_be_read_are_named_and_the_rest_is_mined(repo, cli):
    repo.write("latin.md", "café".encode("latin-1"))
    repo.write("wide.md", "text".encode("utf-16-le"))
    repo.write("huge.md", "word " * 60_000)
    repo.write("good.md", "fine")
    result = cli("mine")
    assert all(name in result.err for name in ("latin.md", "wide.md", "huge.md"))
    assert "files_skipped: 3" in result.out
    assert repo.paths() == ["good.md"]
    cli("mine", "missing", code=3)


def test_a_key_that_spans_chunks_is_masked_and_lines_keep_their_numbers(repo, cli):
    body = "".join(f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{n:032}\n" for n in range(20))
    key = f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n"
    repo.write("a.md", f"Before.\n{key}\n{'The last line. ' * 6}\n")
    cli("mine", "--max-chars", 100)
    assert not any("MIIE" in memory.content for memory in repo.memories())
    assert repo.memories()[-1].source_ref.endswith("lines 25-25")
