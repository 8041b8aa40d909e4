"""Results are JSON, in which an agent can tell any two names or values apart."""

from recall.mcp.tool import Tool
from recall.operations.state import child, ctr, ent, history, kv, past
from recall.operations.state import set as sets
from recall.render.state import as_json

TOOLS = [
    Tool("kv_set", kv.kv_set, as_json),
    Tool("kv_get", kv.kv_get, as_json),
    Tool("kv_has", kv.kv_has, as_json),
    Tool("kv_del", kv.kv_del, as_json),
    Tool("kv_list", kv.kv_list, as_json),
    Tool("set_add", sets.set_add, as_json, accepts="set=name"),
    Tool("set_has", sets.set_has, as_json, accepts="set=name"),
    Tool("set_rem", sets.set_rem, as_json, accepts="set=name"),
    Tool("set_members", sets.set_members, as_json, accepts="set=name"),
    Tool("set_card", sets.set_card, as_json, accepts="set=name"),
    Tool("counter_incr", ctr.ctr_incr, as_json, accepts="by=delta"),
    Tool("counter_get", ctr.ctr_get, as_json),
    Tool("entity_put", ent.ent_put, as_json),
    Tool("entity_get", ent.ent_get, as_json),
    Tool("entity_del", ent.ent_del, as_json),
    Tool("entity_list", ent.ent_list, as_json),
    Tool("child_put", child.child_put, as_json),
    Tool("child_get", child.child_get, as_json),
    Tool("child_del", child.child_del, as_json),
    Tool("child_list", child.child_list, as_json),
    Tool("child_count", child.child_count, as_json),
    Tool("child_supersede", child.child_supersede, as_json),
    Tool("snapshot", history.state_snapshot, as_json),
    Tool("history_log", history.state_log, as_json, defaults={"limit": 20}, accepts="n=limit"),
    Tool("read_at", past.state_read_at, as_json, accepts="set=name"),
]
