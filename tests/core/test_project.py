import os
import shutil
import sys

import pytest

from tests.support import git, make_repo


@pytest.fixture
def projects(api):
    return api.projects


def sees(projects, folder, project):
    return project.id in projects.locate(str(folder)).ids


def test_worktrees_and_subfolders_are_one_project(projects, tmp_path):
    main = make_repo(tmp_path / "main")
    git(main, "worktree", "add", "-q", "-b", "fix", tmp_path / "fix")
    saved = projects.register(str(tmp_path / "fix"))
    assert (saved.checkout.branch, saved.checkout.commit) == ("fix", git(main, "rev-parse", "HEAD"))
    git(main, "worktree", "remove", tmp_path / "fix")
    (main / "src").mkdir()
    assert sees(projects, main / "src", saved)


def test_namesakes_are_two_projects(projects, tmp_path):
    saved = projects.register(str(make_repo(tmp_path / "work" / "app")))
    projects.register(str(make_repo(tmp_path / "own" / "app")))
    assert not sees(projects, tmp_path / "own" / "app", saved)


def test_a_new_repository_in_an_old_place_is_new(projects, tmp_path):
    saved = projects.register(str(make_repo(tmp_path / "app")))
    (tmp_path / "app").rename(tmp_path / "old")
    projects.register(str(make_repo(tmp_path / "app")))
    assert not sees(projects, tmp_path / "app", saved)
    assert sees(projects, tmp_path / "old", saved)


def test_git_init_then_a_remote_then_a_move_lose_nothing(projects, tmp_path):
    (folder := tmp_path / "app").mkdir()
    stages = [projects.register(str(folder))]
    stages.append(projects.register(str(make_repo(folder))))
    git(folder, "remote", "add", "origin", "git@example.com:Team/app.git")
    stages.append(projects.register(str(folder)))
    folder.rename(tmp_path / "moved")
    clone = make_repo(tmp_path / "clone", "https://me:pw@example.com/team/app")
    assert len({stage.id for stage in stages}) == 3
    for stage in stages:
        assert sees(projects, tmp_path / "moved", stage) and sees(projects, clone, stage)


def test_a_clone_by_path_is_the_same_project(projects, tmp_path):
    git(tmp_path, "clone", "-q", make_repo(tmp_path / "app"), "copy")
    saved = projects.register(str(tmp_path / "copy"))
    assert sees(projects, tmp_path / "app", saved)


def test_a_marker_follows_a_move_but_a_copy_claims_nothing(projects, tmp_path):
    (tmp_path / "notes").mkdir()
    saved = projects.mark(str(tmp_path / "notes"))
    shutil.copytree(tmp_path / "notes", tmp_path / "copy")
    assert not sees(projects, tmp_path / "copy", saved)
    assert not projects.is_trusted(projects.locate(str(tmp_path / "copy")))
    (tmp_path / "notes").rename(tmp_path / "moved")
    assert sees(projects, tmp_path / "moved", saved)


def test_the_recall_home_marks_no_project(projects, home):
    (home / ".recall" / "project.json").write_text("{}")
    assert not projects.locate(str(home)).found


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow neither")
def test_a_folder_that_cannot_be_used_is_named(cli, home, monkeypatch):
    (folder := home / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(folder)
    assert "is not UTF-8" in cli("remember", "Anything", code=1).err
    folder.rmdir()
    assert "folder was deleted" in cli("list", code=1).err
