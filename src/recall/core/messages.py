"""The kinds of message in a chat, whichever agent recorded it."""

# These numbers are stored in the archive.
PROMPT = 0  # typed by a person
REPLY = 1
TOOL_CALL = 2  # also a subagent's brief and a person's shell escape
TOOL_OUTPUT = 3
ECHO = 4  # may hold recall's own output: shown in the session, never searched or distilled

ROLE_OF_KIND = ("user", "assistant", "tool", "tool", "tool")
