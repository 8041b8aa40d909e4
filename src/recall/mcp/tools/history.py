from recall.mcp.tool import Tool
from recall.operations.history import reading, search, tagging
from recall.render.history import hit_list
from recall.render.plain import plain
from recall.render.transcript import transcript_text


def _tag_list(result: object) -> str:
    return plain(result) or "No tags."


TOOLS = [
    Tool(
        "recall_search",
        search.find,
        hit_list,
        offers="query repo source since tags=tag limit",
        accepts="before role mode per_session session_id=within dir",
        defaults={"limit": 15},
        description="Search past chats with every coding agent. "
        "To read a hit at msg=N, call recall_transcript with a range around N.",
        core=True,
    ),
    Tool(
        "recall_transcript",
        reading.transcript,
        transcript_text,
        offers="session_id range outline role repo source since",
        accepts="before tags=tag max_chars tool_chars dir",
        description="Read a past session. Over 200 messages, it gives an outline unless asked "
        "for a range.",
        core=True,
    ),
    Tool(
        "recall_sessions",
        search.sessions,
        hit_list,
        offers="repo source since tags=tag limit",
        accepts="before subagents dir",
        defaults={"limit": 20},
    ),
    Tool("recall_related", search.related, hit_list, offers="session_id limit"),
    Tool("recall_tag", tagging.tag, _tag_list),
    Tool("recall_untag", tagging.untag, _tag_list),
    Tool("recall_tags", tagging.tags, _tag_list),
]
