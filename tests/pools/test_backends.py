"""Addresses, credentials, deadlines, and living beside a repository's code."""

import base64
import os
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import psycopg
import pytest

from recall.core.errors import RecallError, UsageError
from recall.pools import git_log, postgres_log
from recall.pools.address import parse_address
from recall.pools.log import RewrittenError
from tests.pools.postgres import PASSWORD, execute, free_port
from tests.pools.team import files_holding
from tests.support import git, make_repo


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_log_appends_only_at_its_end_and_reads_from_any_cursor(team):
    written = [b"entry %d\n\0" % number for number in range(45)]
    with team.log() as log:
        log.create(), log.create()
        assert list(log.read("")) == []
        cursors = log.append("", written)
        assert log.append("", [b"late"]) is None
    for start in (0, 20, 41, 44):
        with team.log() as log:
            assert (
                list(log.read(cursors[start]))
                == list(zip(cursors, written, strict=True))[start + 1 :]
            )
    with team.log() as log:
        assert log.append(cursors[-2], [b"late"]) is None
    team.cut_to(40)
    with team.log() as log, pytest.raises(RewrittenError):
        list(log.read(cursors[-1]))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("https://ana:hunter2@example.com/a.git", "https://example.com/a.git"),
        (" HTTPS://hunter2@example.com:8443/a?t=hunter2 ", "https://example.com:8443/a"),
        ("ssh://git:hunter2@[::1]:22/a", "ssh://git@[::1]:22/a"),
        ("git@example.com:acme/a.git", "git@example.com:acme/a.git"),
        ("postgres://ana:hunter2@db:5432,db2/a", "postgres://ana@db:5432,db2/a"),
        ("postgresql:///a?user=ana@corp&password=hunter2", "postgresql:///a"),
        ("../pool@2", "/base/../pool@2"),
    ],
)
def test_an_address_is_shown_without_credentials(typed, shown):
    address = parse_address(typed, lambda path: f"/base/{path}")
    assert address.shown == repr(address) == shown
    assert "hunter2" not in address.masked(
        f"failed at {address.url} with hunter2" * ("hunter2" in typed)
    )


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "--upload-pack=touch hunter2",
        "ext::sh -c hunter2",
        "helper://hunter2",
        "a\nhunter2",
        "https://ana:hunter2@x@example.com/a",
        "https://ana:hunter2/x@example.com/a",
        "https://hunter2/x@example.com/a",
        "postgresql://ana:hunter2?x@db/a",
        "postgresql://ana:hunter2#x@db/a",
        "postgresql:/ana:hunter2@db/a",
        "ana:hunter2@example.com:a.git",
        "example.com/hunter2/pool.git",
        "host=db password=hunter2",
    ],
)
def test_an_unsafe_or_unclear_address_is_refused_without_being_repeated(typed):
    with pytest.raises(UsageError) as refusal:
        parse_address(typed, os.path.abspath)
    assert "hunter2" not in str(refusal.value)


def test_postgres_errors_hold_no_password(postgres, cli):
    host = postgres.url.rpartition("@")[2]
    for url in (
        f"postgresql://recall:hunter2@{host}",
        f"postgresql://recall@{host}?password=hunter2",
        f"postgresql://recall:hunter2%zz@{host}",
        f"postgresql://recall@{host}?password=x&hunter2",
        f"postgresql://recall:hunter2@127.0.0.1:{free_port()}/x",
    ):
        error = cli("pool", "add", "team", url, "--author", "ana", code=1).err
        assert "cannot add pool team" in error and "hunter2" not in error
    assert "hunter2" not in cli("pool", "add", url, "team", code=2).err
    assert cli.json("pool", "list") == []

    cli("pool", "add", "team", postgres.new_pool_url(), "--author", "ana")
    for verb in ("list", "status", "sync", "devices"):
        assert PASSWORD[:9] not in cli("pool", verb, "--json").out + cli("pool", verb).out


def test_postgres_members_need_only_select_and_insert(postgres_team):
    team = postgres_team
    alice, schema = team.join("alice"), team.url.rpartition("%3D")[2]
    execute(
        team.url,
        f"CREATE ROLE member_{schema} LOGIN PASSWORD 'first'; GRANT USAGE ON SCHEMA {schema} TO"
        f" member_{schema}; GRANT SELECT ON recall_pool TO member_{schema}",
    )
    url = f"postgresql://member_{schema}:first@{team.url.rpartition('@')[2]}"
    alice.share("readable")
    bob = team.device("bob")
    assert "permission denied" in bob.pool_add("team", url, author="bob")["error"]
    assert bob.sync()["error"] == "" and bob.standing() == ["readable"]
    execute(team.url, f"GRANT INSERT ON recall_pool TO member_{schema}")
    execute(team.url, f"ALTER ROLE member_{schema} PASSWORD 'second'")
    assert "authentication failed" in bob.pool_sync()[0]["error"]
    url = url.replace("first", "second")
    bob.pool_add("team", url)
    bob.share("writable")
    with pytest.raises(RecallError, match="the name is taken"):
        alice.pool_add("team", str(make_repo(team.folder / "another")))
    for position in (0, 99):
        with pytest.raises(psycopg.IntegrityError):
            execute(url, "INSERT INTO recall_pool (position, entry) VALUES (%s, '')", (position,))
    bob.pool_remove("team")
    assert files_holding(bob.folder, ":second@") == []


def test_a_postgres_wait_has_a_deadline(postgres_team, monkeypatch):
    alice = postgres_team.join("alice")
    monkeypatch.setattr(postgres_log, "STATEMENT_SECONDS", 0.2)
    with psycopg.connect(postgres_team.url) as blocker:
        blocker.execute("LOCK recall_pool")
        assert "no answer within" in alice.pool_sync()[0]["error"]
    alice.sync()


def test_a_git_wait_has_a_deadline_and_leaves_no_process(git_team, monkeypatch):
    monkeypatch.setattr(git_log, "CONTACT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url, started = f"http://127.0.0.1:{silent.getsockname()[1]}/a.git", time.monotonic()
        with pytest.raises(RecallError, match="no answer within"):
            git_team.device("alice").pool_add("team", url, author="alice")
        assert time.monotonic() - started < 5
        with silent.accept()[0] as connection:
            connection.settimeout(5)
            while connection.recv(4096):  # ends only if git's helper is gone too
                pass


@contextmanager
def refusing_server(seen):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = base64.b64decode(self.headers.get("Authorization", "Basic ")[6:])
            seen.append(given.decode())
            self.send_response(403 if given else 401)
            self.send_header("WWW-Authenticate", "Basic")
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"no entry for " + given)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}/a.git"
        finally:
            server.shutdown()


def test_git_uses_credential_helpers_never_prompts_and_repeats_no_password(cli, home, monkeypatch):
    monkeypatch.setenv("GIT_ASKPASS", str(script(home / "ask", f"touch {home}/asked; echo x")))
    seen = []
    with refusing_server(seen) as place:

        def error_of(url):
            return cli("pool", "add", "team", url, "--author", "ana", code=1).err

        error = error_of(f"http://ana:hunter%2F2@{place}")
        assert "ana:hunter/2" in seen and "403" in error and "hunter" not in error
        assert "prompts disabled" in error_of(f"http://{place}")
        helper = script(home / "helper", "echo username=ana; echo password=stored")
        git(home, "config", "--global", "credential.helper", helper)
        error_of(f"http://{place}")
        assert seen[-1] == "ana:stored"
    assert not (home / "asked").exists()


def test_git_goes_through_the_users_own_ssh(git_team):
    alice = git_team.join("alice")
    alice.share("over ssh")
    bob = git_team.device("bob")
    ssh = script(bob.folder / "ssh", 'for last; do :; done; eval "git ${last#git-}"')
    (bob.folder / ".gitconfig").write_text(f"[core]\n\tsshCommand = '{ssh}'\n")
    bob.pool_add("team", f"git@127.0.0.1:{git_team.url}", author="bob")
    bob.share("and back"), alice.sync()
    assert alice.standing() == bob.standing() == ["and back", "over ssh"]


def test_a_pool_shares_a_repository_with_code_and_ignores_the_users_hooks(git_team):
    code = make_repo(git_team.folder / "code")
    (code / "draft.txt").write_text("uncommitted")
    git(code, "tag", "v1")
    before = git(code, "for-each-ref"), git(code, "status", "--porcelain", "--branch")
    alice = git_team.device("alice")
    for name in ("pre-push", "reference-transaction"):
        script(alice.folder / "hooks" / name, '[ -e "$GIT_DIR/description" ] || [ -e description ]')
    (alice.folder / ".gitconfig").write_text(
        f'[core]\n\thooksPath = "{alice.folder}/hooks"\n[commit]\n\tgpgSign = true\n'
        "[push]\n\tgpgSign = true\n[user]\n\temail = Alice@Example.com\n"
    )
    assert alice.pool_add("team", "../../code")["author"] == "alice@example.com"
    alice.env["GIT_DIR"] = str(code / ".git")  # as inside a git hook
    alice.share("beside the code")
    assert "beside the code" in git(code, "show", "recall-pool:entry.json")
    git(code, "branch", "-D", "recall-pool")
    assert (git(code, "for-each-ref"), git(code, "status", "--porcelain", "--branch")) == before


def test_hand_made_commits_are_reported_and_a_merge_cannot_reorder_the_past(git_team):
    alice, mallory = git_team.join("alice"), git_team.join("mallory")
    work = git_team.folder / "work"
    git(git_team.folder, "clone", "-q", git_team.url, work)
    (work / "stray.txt").write_text("hello")
    git(work, "add", "."), git(work, "commit", "-qm", "Stray"), git(work, "push", "-q")
    assert alice.sync()["skipped"] == 1
    alice.share("after the stray commit")

    git(work, "fetch", "-q"), git(work, "checkout", "-q", "--orphan", "forged")
    (work / "entry.json").write_bytes(mallory.signed(author="alice"))
    git(work, "commit", "-qam", "Back-dated")
    git(work, "merge", "-q", "-s", "ours", "--allow-unrelated-histories", "origin/recall-pool")
    git(work, "push", "-q", "origin", "HEAD:recall-pool")
    assert "is a merge" in alice.pool_sync()[0]["error"]
    with pytest.raises(RecallError, match="is a merge"):
        git_team.join("carol")


def test_a_git_sync_fetches_only_the_newest_commits(git_team):
    git_team.append(*(b"entry %d" % number for number in range(200)))
    cursor = git_team.items()[-2][0]
    with git_team.log() as log:
        assert len(list(log.read(cursor))) == 1
        (scratch,) = (git_team.folder / "outsider/pools/scratch").iterdir()
        assert int(git(scratch, "rev-list", "--all", "--count")) < 10


def test_a_path_that_has_gone_is_not_made_anew_by_a_sync(git_team):
    alice = git_team.join("alice")
    with git_team.offline():
        assert alice.pool_sync()[0]["error"]
        assert not os.path.exists(git_team.url)
