import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.reference import ROOT, generated_files
from tests.support import make_repo

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(page):
    """Each `$` line of the console blocks, with its continuation lines."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text(encoding="utf-8"))
    return re.findall(r"(?m)^\$ ((?:.*(?:\\|\|)\n)*.*)", "".join(blocks))


def test_generated_files_are_current():
    stale = [p.name for p, text in generated_files().items() if p.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, home, tmp_path):
    for agent in (ROOT / "examples" / "history").iterdir():
        shutil.copytree(agent, home / f".{agent.name}")
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    project = make_repo(tmp_path / "shop", "https://example.com/team/shop.git")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", "\n".join(commands_in(page))],
        cwd=project,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr[-1500:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
