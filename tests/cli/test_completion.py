import shutil
import subprocess

import pytest


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("import no", ["notes.jsonl"]),
        ("remember --file no", ["notes.jsonl"]),
        ("decide --stance for", ["forbids"]),
        ("config set history.ex", ["history.exclude"]),
        ("work", []),
    ],
)
def test_bash_completes_files_choices_and_settings(cli, home, line, offered):
    (home / "notes.jsonl").touch()
    words = f"COMP_WORDS=(recall {line}); COMP_CWORD={len(line.split())}"
    script = f'{cli("completion", "bash").out}\n{words}; _shtab_recall; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True)
    assert done.stdout.split() == offered
