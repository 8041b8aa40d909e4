import json

import pytest

from tests.support import make_repo


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(make_repo(tmp_path / "app"))
    (tmp_path / "app" / ".recall").mkdir()
    return tmp_path / "app"


def explained(cli, key):
    setting = cli.json("config", "explain", key)
    return setting["value"], setting["source"]


def test_layers(cli, repo):
    assert explained(cli, "aging.window-days") == ("30", "default")
    cli("config", "set", "--user", "aging.window-days", "10")
    cli("config", "set", "aging.window-days", "5")
    assert "aging.window-days=5\tproject\t" in cli("config", "list").out
    cli("config", "unset", "aging.window-days")
    assert explained(cli, "aging.window-days") == ("10", "user")


def test_a_repository_cannot_name_paths_or_endpoints(cli, repo):
    assert "--user" in cli("config", "set", "backup.dir", "elsewhere", code=2).err
    (repo / ".recall" / "config.json").write_text(json.dumps({"values": {"embed.url": "x"}}))
    assert explained(cli, "embed.url") == ("", "default")
    assert "embed.url" in cli("config", "list").err


def test_a_symlinked_project_config_is_never_written_through(cli, repo, tmp_path):
    (target := tmp_path / "outside.json").write_text("{}")
    (repo / ".recall" / "config.json").symlink_to(target)
    cli("config", "set", "aging.window-days", "5")
    assert target.read_text() == "{}"


def test_a_file_as_windows_saves_it(cli, repo):
    text = '\ufeff{\r\n"values": {"Mine.Follow_Repo_Symlinks": "No", "aging.window-days": 9}}\r\n'
    (repo / ".recall" / "config.json").write_bytes(text.encode())
    assert explained(cli, "mine.follow_repo_symlinks") == ("false", "project")
    assert explained(cli, "aging.window-days") == ("9", "project")


@pytest.mark.parametrize(
    "document",
    [
        {"history": {"stale-seconds": 5}},
        {"history.stale_seconds": 5, "backup.max": None},
        {"values": {"backup.max": 3}, "history.stale-seconds": 5},
    ],
)
def test_a_file_as_people_write_it(cli, home, document):
    (home / ".recall").mkdir()
    (home / ".recall" / "config.json").write_text(json.dumps(document))
    assert cli("config", "list").err == ""
    cli("config", "set", "--user", "inject.guard", "false")
    assert explained(cli, "history.stale-seconds") == ("5", "user")


def test_a_mistyped_setting_draws_a_suggestion(cli):
    assert "mean aging.window-days?" in cli("config", "set", "aging.window_days", 5, code=2).err


def test_mistakes_are_named(cli, repo):
    assert "whole number" in cli("config", "set", "aging.window-days", "soon", code=2).err
    assert "no setting 'agin'" in cli("config", "set", "agin", "1", code=2).err
    (repo / ".recall" / "config.json").write_text("{")
    assert "not valid JSON" in cli("config", "set", "aging.window-days", "1", code=1).err
    assert (repo / ".recall" / "config.json").read_text() == "{"
