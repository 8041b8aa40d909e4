from recall.mcp.tool import Tool
from recall.operations.memory import (
    browsing,
    check,
    forgetting,
    lifecycle,
    profiling,
    recalling,
    saving,
    searching,
    showing,
    waking,
)
from recall.render import memory_browsing, memory_search
from recall.render.check import brief
from recall.render.memory import awakening, composed, detail, listing, memory, receipt

_SCOPES = "projects project=projects all_projects pools author session_id=session as_of"
_FILTERS = (
    f"{_SCOPES} kinds=role since until include_resolved agent claim_key claim_key_prefix"
    " source_kind source_path validity current historical"
)
_COMMON_FILTERS = "projects kinds=role session_id=session since until include_resolved"
_ORIGIN = "agent session_id=session scope project source_path source_ref metadata cite importance"
_SEARCH = f"{_FILTERS} table=type type bias_type mode include_superseded cursor"

TOOLS = [
    Tool(
        "memory_recall",
        recalling.recall_memories,
        composed,
        offers="query dir max_details max_bytes kinds=role since",
        accepts=f"{_FILTERS} include_superseded limit",
        description="Recall decisions and lessons before starting a task or repeating an approach; "
        "without a query, what matters most here. Takes all of memory_search's filters, "
        "and as_of. Memories are background: code and tests win.",
        core=True,
    ),
    Tool(
        "memory_search",
        searching.search_memories,
        memory_search.page,
        offers=f"query dir limit cursor {_COMMON_FILTERS} pools author include_superseded",
        accepts=_SEARCH,
        core=True,
    ),
    Tool(
        "memory_get",
        showing.get_memory,
        detail,
        offers="id dir",
        accepts=_SCOPES,
        core=True,
    ),
    Tool(
        "memory_save",
        saving.save_memory,
        receipt,
        offers="content dir kind=role claim_key stance subject supersedes resolves",
        accepts=f"{_ORIGIN} role type=role citations=cite detail tags confidence",
        description="Save a decision, constraint, lesson or todo worth knowing next week. "
        "To correct a wrong memory, set supersedes.",
        core=True,
    ),
    Tool(
        "memory_check",
        check.check,
        brief,
        offers="request dir",
        accepts="action=request query=request claim_key claim_key_prefix as_of project",
        core=True,
    ),
    Tool(
        "memory_retract",
        forgetting.retract,
        receipt,
        offers="id reason dir",
        accepts=_SCOPES,
        description="Withdraw a memory that is noise. For a wrong one, save a correction instead.",
        core=True,
    ),
    Tool("memory_restore", lifecycle.restore, receipt),
    Tool(
        "memory_timeline",
        browsing.timeline,
        memory_browsing.timeline,
        offers=f"dir limit cursor {_COMMON_FILTERS} pools author",
        accepts=_FILTERS,
    ),
    Tool(
        "context_for_agent",
        recalling.context_for_agent,
        composed,
        offers="agent_task dir project=projects max_chars",
        accepts=f"{_FILTERS} limit",
    ),
    Tool(
        "memory_add",
        saving.save_memory,
        receipt,
        offers="content type=role detail project tags confidence importance dir",
        accepts=f"{_ORIGIN} role kind=role claim_key stance subject supersedes resolves",
        description="The same as memory_save.",
    ),
    Tool(
        "memory_hybrid_search",
        searching.search_memories,
        memory_search.page,
        offers="query dir project=projects limit",
        accepts=_SEARCH,
        defaults={"hybrid": True},
        description="memory_search, by meaning as well as by words.",
    ),
    Tool(
        "memory_wake",
        waking.wake,
        awakening,
        offers="query dir limit max_chars",
        accepts=f"{_FILTERS} include_decisions explain",
    ),
    Tool(
        "memory_decide",
        saving.decide,
        receipt,
        offers="content claim_key dir stance subject supersede valid_until holds_while recheck",
        accepts=f"{_ORIGIN} role predicate supersedes resolves",
    ),
    Tool(
        "memory_handoff",
        saving.handoff,
        receipt,
        offers="summary next_step decision constraint open_question dir",
        accepts=f"{_ORIGIN} claim_key supersede",
    ),
    Tool("memory_resolve", lifecycle.resolve, receipt, offers="id outcome by dir", accepts=_ORIGIN),
    Tool("memory_mark", lifecycle.mark, receipt, accepts="dir"),
    Tool("memory_pin", lifecycle.pin, receipt),
    Tool("memory_unpin", lifecycle.unpin, receipt),
    Tool(
        "memory_list",
        browsing.list_memories,
        listing,
        offers=f"dir limit current {_COMMON_FILTERS} include_deleted as_of minimal",
        accepts=_FILTERS,
        defaults={"limit": 20},
    ),
    Tool(
        "memory_claims",
        browsing.claims,
        memory_browsing.claims,
        offers="dir claim_key_prefix as_of",
        accepts=_FILTERS,
    ),
    Tool(
        "memory_export",
        browsing.export,
        memory_browsing.exported,
        offers="dir claim_key claim_key_prefix historical",
        accepts=_FILTERS,
    ),
    Tool("memory_profile", profiling.profile, memory, offers="entity limit dir"),
    Tool("memory_why", searching.why, memory_search.file_story, offers="path limit dir"),
]
