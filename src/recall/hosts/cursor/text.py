"""What Cursor wraps around the words of a person or a model."""

from recall.hosts.markup import inside, strip_spans

_INJECTED_TAGS = (
    "timestamp|user_info|rules|git_status|project_layout|agent_transcripts|agent_skills"
    "|attached_files|additional_data|open_and_recently_viewed_files|system_reminder"
    "|system-reminder|system_notification|hooks_context|mcp_instructions|mcp_file_system"
)


def typed(text: str) -> str:
    return inside(text, "user_query") or strip_spans(text, _INJECTED_TAGS)


def spoken(text: str) -> str:
    """Without thinking, or the filler that stands in for it."""
    if "[REDACTED]" in text:
        text = "\n".join(line for line in text.split("\n") if line.strip() != "[REDACTED]")
    return strip_spans(text, "think")
