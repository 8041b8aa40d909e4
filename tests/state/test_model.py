"""Random work on the store and on plain dicts must agree, now and in every snapshot."""

import copy
import random
from collections import Counter

import pytest

from recall.state import upkeep

LONG = "https://example.com/" + "é" * 300
NAMES = ["", "a", "a/b", "a\0", "a#1", "ÿ", "日本", "x" * 95, "x" * 96, LONG + "1", LONG + "2"]
PREFIXES = ["", "a", "x" * 96, LONG[:100], LONG, LONG + "1"]
STATUSES = ["", "open", "open/2", "superseded", LONG]
VALUES = [b"", b"v", b"\0", b"\xff\x01", "é\n\u2028".encode()]
ATTRS = [{}, {"a": "1"}, {"": "\0", "b": [1, {"c": None}]}, {"a": 2**70, "b": 1.5}]


class Model:
    def __init__(self):
        self.kv, self.members, self.counters, self.entities, self.children = {}, {}, {}, {}, {}

    def expire(self, now):
        self.kv = {k: (value, end) for k, (value, end) in self.kv.items() if end > now}
        self.members = {member: end for member, end in self.members.items() if end > now}

    def value(self, key):
        return self.kv[key][0] if key in self.kv else None


def change_keys(store, model, pick, now):
    key, value, expected = pick(NAMES), pick(VALUES), pick(VALUES)
    ttl, condition = pick([None, 5, 40]), pick([{}, {"if_absent": True}, {"if_value": expected}])
    if pick([True, False, False]):
        assert store.kv_del(key) == (model.kv.pop(key, None) is not None)
        return
    holds = not condition or model.value(key) == condition.get("if_value")
    assert store.kv_set(key, value, ttl=ttl, **condition) == holds
    if holds:
        model.kv[key] = value, now + (ttl or 1e9) * 1000


def change_sets(store, model, pick, now):
    member, ttl = (pick(NAMES), pick(NAMES)), pick([None, 5, 40])
    if pick([True, False, False]):
        assert store.set_rem(*member) == (model.members.pop(member, None) is not None)
    else:
        assert store.set_add(*member, ttl=ttl) == (member not in model.members)
        model.members.setdefault(member, now + (ttl or 1e9) * 1000)


def change_counters(store, model, pick, now):
    name, by = pick(NAMES), pick([1, -3, 2**40, 0])
    if by:
        model.counters[name] = model.counters.get(name, 0) + by
        assert store.ctr_incr(name, by) == model.counters[name]
    else:
        assert store.ctr_del(name) == (model.counters.pop(name, None) is not None)


PARENTS = [("a", "b/c"), ("a/b", "c"), ("a", "b"), (LONG + "1", LONG), (LONG + "2", LONG)]
COLLECTIONS = ["c", "", LONG]


def change_entities(store, model, pick, now):
    entity, attrs, merge = pick(PARENTS), pick(ATTRS), pick([True, False])
    if pick(range(6)):
        assert store.ent_put(*entity, attrs, merge=merge) == (entity not in model.entities)
        model.entities[entity] = (model.entities.get(entity, {}) if merge else {}) | attrs
    else:
        kept = {path: child for path, child in model.children.items() if path[:2] != entity}
        existed = model.entities.pop(entity, None) is not None or kept != model.children
        assert store.ent_del(*entity) == existed
        model.children = kept


def change_children(store, model, pick, now):
    path, action = (*pick(PARENTS), pick(COLLECTIONS), pick(NAMES)), pick(range(8))
    if action == 0:
        assert store.child_del(*path) == (model.children.pop(path, None) is not None)
    elif action == 1:
        siblings = [child for p, child in model.children.items() if p[:3] == path[:3]]
        assert store.child_supersede(*path[:3]) == sum(
            c["status"] != "superseded" for c in siblings
        )
        for child in siblings:
            child["status"] = "superseded"
    else:
        status, attrs = pick([None, *STATUSES]), pick(ATTRS)
        store.child_put(*path, attrs, status=status)
        child = model.children.setdefault(path, {"id": path[3], "status": "", "attrs": {}})
        child["attrs"] |= attrs
        child["status"] = child["status"] if status is None else status


CHANGES = [change_keys, change_sets, change_counters, change_entities, *[change_children] * 3]


def compare(store, model):
    for name in NAMES:
        assert store.kv_get(name) == model.value(name)
        assert store.kv_has(name) == (name in model.kv)
        assert store.ctr_get(name) == model.counters.get(name, 0)
        members = sorted(member for owner, member in model.members if owner == name)
        assert store.set_members(name) == members
        assert store.set_card(name) == len(members)
        assert sorted(member for member in NAMES if store.set_has(name, member)) == members
    for prefix in PREFIXES:
        assert store.kv_list(prefix) == sorted(key for key in model.kv if key.startswith(prefix))
    assert store.ctr_list() == model.counters
    assert store.set_list() == Counter(name for name, _ in model.members)
    assert store.ent_kinds() == Counter(kind for kind, _ in model.entities)
    assert store.counts()["children"] == len(model.children)
    for parent in PARENTS:
        assert (store.ent_get(*parent) or {}).get("attrs") == model.entities.get(parent)
        ids = sorted(id for kind, id in model.entities if kind == parent[0])
        assert [entity["id"] for entity in store.ent_list(parent[0])] == ids
        for collection in COLLECTIONS:
            compare_children(store, model, (*parent, collection))


def compare_children(store, model, where):
    children = [child for path, child in sorted(model.children.items()) if path[:3] == where]
    assert store.child_list(*where) == children
    assert store.child_count(*where) == len(children)
    sizes = store.child_collections(*where[:2]).get(where[2], {})
    assert sizes == Counter(child["status"] for child in children)
    for status in STATUSES:
        matching = [child for child in children if child["status"] == status]
        assert store.child_list(*where, status=status) == matching
        assert store.child_list(*where, status_not=status) == [
            child for child in children if child not in matching
        ]
        assert store.child_count(*where, status=status) == len(matching)
        assert store.child_count(*where, status_not=status) == len(children) - len(matching)


class AbandonedError(Exception):
    pass


@pytest.mark.parametrize("seed", range(3))
def test_the_store_agrees_with_dicts(state, clock, seed):
    pick, model, past = random.Random(seed).choice, Model(), {}

    def work(store):
        for _ in range(30):
            now = clock(pick([0, 0, 1]))
            model.expire(now)
            pick(CHANGES)(store, model, pick, now)
        compare(store, model)

    for turn in range(25):
        if turn % 5 == 0:
            with state.batch() as batch:
                work(batch)
        elif turn % 5 == 1:
            before = copy.deepcopy(model)
            with pytest.raises(AbandonedError), state.batch() as batch:
                work(batch)
                raise AbandonedError
            model = before
        elif turn % 10 == 9:
            id = pick(sorted(past))
            past[state.snapshots.rollback(id)["saved"]["id"]] = model
            model = copy.deepcopy(past[id])
        else:
            work(state)
        model.expire(clock(0))
        compare(state, model)
        if turn % 4 == 3:
            past[state.snapshots.take()["id"]] = copy.deepcopy(model)

    rows = list(state.rows())
    assert state.load(rows, replace=True) == len(rows) > 50
    compare(state, model)
    clock(1000)
    for id, then in past.items():
        with state.at(id) as view:
            compare(view, then)
    assert upkeep.problems(state) == []
