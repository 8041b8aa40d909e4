"""Reading an architecture decision record, in Nygard's layout or MADR's."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from recall.memory.documents.chunks import Heading, headings

_FOLDER = r"adrs?|(?:.*[-_ ])?decisions?(?:[-_ ](?:records?|log))?"
_USUAL_FOLDER = rf"{_FOLDER}|docs?|documentation|architecture|arch|records"
_NUMBER = r"(?i)(?:adr[-_ #]*)?(\d{1,8})\b"
_DECISION_TITLES = (r"(?:the )?decisions?(?: outcome| made)?", "outcome|resolution|proposal")
_LINK = re.compile(r"\[([^\[\]]*)\]\(<?([^()\s<>]*)[^()]*\)")
# `status: x` in front matter, `* Status: x`, `**Status:** x` and `| Status | x |`.
_FIELD = re.compile(
    r"(?i)[-*+|:> \t]*(status|date|title|super[sc]eded[-_ ]by|super[sc]edes|replaces)"
    r"[* \t]*[:=|](.*)"
)
_RELATION = re.compile(r"(?i)\b((?:super[sc]eded|replaced)[-_ ]by)|\b(super[sc]edes|replaces)")
_OTHER_RELATION = r"(?i)\b(?:amend|clarif|extend|relate|refine|see\b|on \d|in \d)(?![^<]*>)|\n\s*\n"
_PARTLY = r"(?i)\b(?:part(?:ly|ial|ially)?|parts)\b"
_VALIDITIES = {
    word: validity
    for validity, words in (
        ("active", "accepted approved adopted active decided implemented done final agreed"),
        ("unknown", "proposed pending draft open review wip"),
        ("rejected", "rejected declined withdrawn abandoned"),
        ("historical", "deprecated obsolete retired archived reverted"),
        ("superseded", "superseded superceded replaced"),
    )
    for word in words.split()
}
_MAX_STATUS_CHARS = 2000


class Record(NamedTuple):
    title: str
    status: str  # as written, on one line
    validity: str
    date: str  # as written
    decision: str
    first: int  # the decision's lines, from 1
    last: int
    supersedes: list[str]  # other records, by path or by number
    superseded_by: list[str]


def number_of(path: str) -> str:
    match = re.match(_NUMBER, posixpath.basename(path).replace("_", "-"))
    return str(int(match[1])) if match else ""


def claim_key(path: str) -> str:
    """From the file's name, since titles and their numbers get copied from record to record."""
    *folders, name = path.lower().split("/")
    owners = [folder for folder in folders if not re.fullmatch(_USUAL_FOLDER, folder)]
    stem = re.sub(r"^adr[-_ ]*", "", posixpath.splitext(name)[0])
    return re.sub(r"[\s_]+", "-", ".".join(("adr", *owners, stem)))


def read_record(path: str, lines: list[str]) -> Record | None:
    """None for any other kind of document."""
    *folders, name = path.lower().split("/")
    is_filed = any(re.fullmatch(_FOLDER, folder) for folder in folders)
    is_numbered = bool(number_of(path))
    is_about_records = re.fullmatch(r"(?:[\d_.-]|adr)*(?:template|readme|index)\b.*", name)
    if not (is_filed or is_numbered) or is_about_records:
        return None
    outline = list(headings(lines))
    fields = _fields(lines, outline)
    span = next(filter(None, (_section(outline, t, len(lines)) for t in _DECISION_TITLES)), None)
    status = fields.get("status", "")
    if sum((is_filed, is_numbered, bool(status), bool(span))) < 3:
        return None
    start, end = span or (outline[0].body if outline else 0, len(lines))
    filled = [number for number in range(start, end) if lines[number].strip()] or [start - 1]
    relations = "\n\n".join(f"{label} {value}" for label, value in fields.items())
    supersedes, superseded_by = _relations(relations, posixpath.dirname(path))
    title = fields.get("title") or (outline[0].title if outline else name)
    return Record(
        re.sub(r"(?i)^\[?(?:adr[-_ #]*\d+\]?[.:]?|\d+[.:]|0\d+|\d+ [-–—])[-–— ]*", "", title),
        " ".join(_LINK.sub(r"\1", re.sub(r"\n\s*\n", "; ", status)).replace("*", "").split()),
        "superseded" if superseded_by else _validity(status),
        fields.get("date", ""),
        "\n".join(lines[start:end]).strip(),
        filled[0] + 1,
        filled[-1] + 1,
        supersedes,
        superseded_by,
    )


def _fields(lines: list[str], outline: list[Heading]) -> dict[str, str]:
    """Labelled lines above the first section of prose, and sections that hold one value."""
    prose = (h.line for h in outline[1:] if not re.match("(?i)status|date|meta", h.title))
    fields: dict[str, str] = {}
    head = lines[: next(prose, len(lines))]
    for number, line in enumerate(head):
        if match := _FIELD.match(line):
            value = match[2].strip("*|\"' \t") or _listed(head[number + 1 : number + 20])
            fields.setdefault(match[1].lower(), value[:_MAX_STATUS_CHARS])
    for label in ("status", "date"):
        if label not in fields and (span := _section(outline, label, len(lines))):
            text = "\n".join(lines[slice(*span)])[:_MAX_STATUS_CHARS]
            fields[label] = re.sub(r"(?s)<!--.*?-->|~~.*?~~", "", text).strip()
    for heading in outline:
        if match := _FIELD.match(heading.title):
            fields.setdefault(match[1].lower(), match[2].strip())
    if span := _section(outline, "links", len(lines)):
        fields["links"] = "\n\n".join(lines[slice(*span)])[:_MAX_STATUS_CHARS]
    return {label: value for label, value in fields.items() if value}


def _listed(lines: list[str]) -> str:
    items = re.match(r"(?:[ \t]+- .*\n)*", "\n".join(lines) + "\n")
    return " ".join(items[0].split()) if items else ""


def _section(outline: list[Heading], title: str, line_count: int) -> tuple[int, int] | None:
    for place, heading in enumerate(outline):
        if re.fullmatch(title, heading.title.lower().strip("*:0123456789. ")):
            ends = (
                later.line
                for later in outline[place + 1 :]
                if later.level <= heading.level or later.title.lower().endswith("consequences")
            )
            return heading.body, next(ends, line_count)
    return None


def _validity(status: str) -> str:
    """The last status named, since a record's history is kept by adding to it."""
    validity = "unknown"
    for line in _LINK.sub("", status).lower().split("\n"):
        stated = re.split(r"\b(?:by|because|as|after|amends|super[sc]edes|replaces|see)\b|\(", line)
        words = [word for word in re.findall("[a-z]+", stated[0]) if word in _VALIDITIES][-1:]
        if words and _VALIDITIES[words[0]] == "superseded" and re.search(_PARTLY, line):
            validity = "active"
        elif words and not re.search(r"\bnot (?:yet )?" + words[0], line):
            validity = _VALIDITIES[words[0]]
    return validity


def _relations(text: str, folder: str) -> tuple[list[str], list[str]]:
    """What the record supersedes whole, and what supersedes it."""
    text = _LINK.sub(lambda link: _target(link, folder), text)
    found: tuple[list[str], list[str]] = ([], [])
    matches = list(_RELATION.finditer(text))
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        lead = text[: match.start()].rpartition("\n")[2]
        named = text[match.end() : following.start() if following else None]
        named = re.split(_OTHER_RELATION, named)[0]
        if not re.search(_PARTLY, re.sub("<[^<>]*>", "", lead + named)):
            references = re.findall(r"<([^<>]+)>|\d{4}-\d\d-\d\d|(?<![\d.])(\d{1,8})\b", named)
            targets = (path or str(int(number)) for path, number in references if path or number)
            found[bool(match[1])].extend(targets)
    return found


def _target(link: re.Match[str], folder: str) -> str:
    target = unquote(link[2].partition("#")[0])
    if "://" in target or not target:
        return number_of(target) or link[1]
    return f"<{posixpath.normpath(posixpath.join(folder, target)).lstrip('/')}>"
