"""Writing identity.md from a few answers."""

import os
from collections.abc import Mapping

from recall.core.files import replace_file
from recall.core.markup import one_line
from recall.core.redaction import redact

# Each answer's name, its label in the file, and the question.
QUESTIONS = (
    ("name", "Name", "What should agents call you?"),
    ("role", "Role", "What is your role?"),
    ("projects", "Working on", "What are you working on?"),
    ("stack", "Stack", "Which languages and tools do you use?"),
    ("style", "Answers", "How do you like to be answered?"),
    ("always", "Always", "What should an agent always do?"),
    ("never", "Never", "What should an agent never do?"),
)


def identity_text(answers: Mapping[str, str]) -> str:
    lines = (
        f"- {label}: {one_line(redact(answers[name]))}\n"
        for name, label, _ in QUESTIONS
        if answers.get(name, "").strip()
    )
    return "# Identity\n\n" + "".join(lines)


def name_in_git(cwd: str, env: Mapping[str, str]) -> str:
    import subprocess

    try:
        done = subprocess.run(
            ["git", "config", "user.name"], cwd=cwd, env=env, capture_output=True, timeout=5
        )
    except OSError, subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace").strip()


def save_identity(path: str, text: str) -> str:
    """Returns where the earlier file is kept, if there was one. No earlier copy is overwritten."""
    backup = ""
    if os.path.exists(path):
        with open(path, "rb") as file:
            old = file.read()
        if old == text.encode():
            return ""
        backup, count = path + ".bak", 1
        while os.path.lexists(backup):
            backup, count = f"{path}.bak.{count}", count + 1
        replace_file(backup, old)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    replace_file(path, text.encode())
    return backup
