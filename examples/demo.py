"""Index the made-up chats in `history/` into a scratch store, and search them."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

QUESTION = "why did we move the job queue off Redis?"


def demonstrate(home: Path) -> None:
    for agent in (Path(__file__).parent / "history").iterdir():
        shutil.copytree(agent, home / f".{agent.name}", dirs_exist_ok=True)
    env = {name: os.environ[name] for name in ("PATH", "TERM", "SYSTEMROOT") if name in os.environ}
    env |= {"HOME": str(home), "USERPROFILE": str(home), "RECALL_AUTO_INDEX": "0"}
    for arguments in (["index"], ["find", QUESTION, "--limit", "3"]):
        print(f"\n$ recall {shlex.join(arguments)}", flush=True)
        subprocess.run([sys.executable, "-m", "recall", *arguments], env=env, cwd=home, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the scratch HOME here")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        demonstrate(keep.absolute() if keep else Path(scratch))
    program = os.path.relpath(Path(sys.executable).with_name("recall"))
    print(f'\nTo search your own chats:\n\n  {shlex.quote(program)} find "any words"')


if __name__ == "__main__":
    main()
