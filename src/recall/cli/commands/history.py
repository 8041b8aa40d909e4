from recall.cli.command import Command

_HISTORY = "operations.history."
_HITS = "render.history:hits"
_FILTERS = {"source": "--source --agent", "since": "--since --after", "limit": "-n -l --limit"}

TITLE = "Chat history"
COMMANDS = {
    "find": Command(_HISTORY + "search:find", _HITS, flags=_FILTERS | {"within": "--in"}),
    "sessions": Command(_HISTORY + "search:sessions", _HITS, flags=_FILTERS),
    "last": Command(
        _HISTORY + "reading:transcript",
        "render.transcript:transcript_text",
        flags=_FILTERS,
        fixed={"session_id": None},
    ),
    "related": Command(_HISTORY + "search:related", _HITS, flags=_FILTERS),
    "open": Command(
        _HISTORY + "reading:resume_command", "render.resume:resume_line", status="cli.resume:launch"
    ),
    "tag": Command(_HISTORY + "tagging:tag"),
    "untag": Command(_HISTORY + "tagging:untag"),
    "tags": Command(_HISTORY + "tagging:tags"),
    "index": Command(_HISTORY + "archiving:index", "render.history:refreshed"),
    "stats": Command(_HISTORY + "archiving:stats", "render.history:stats", flags=_FILTERS),
}
