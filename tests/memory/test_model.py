"""No order of changes surfaces a retracted record, crosses a project or alters the past."""

import random
from contextlib import suppress
from itertools import count

import pytest

from recall.core.errors import NotFoundError, UsageError
from recall.memory import store as store_module

START_MS = 1_700_000_000_000


class World:
    """Two projects, and a plain model of what each memory should be."""

    def __init__(self, apis, seed):
        self.apis, self.random = apis, random.Random(seed)
        self.owner, self.token, self.outcomes = {}, {}, {}
        self.retracted, self.past, self.keyed = set(), set(), {}
        self._serial = count()
        for api in apis:
            api.register_project()

    def step(self):
        api = self.random.choice(self.apis)
        action = self.random.choice(
            [self.note, self.decide, self.todo]
            + [self.supersede, self.retract, self.restore, self.resolve] * 2 * bool(self.owner)
        )
        action(api, self.random.choice(list(self.owner) or [None]))

    def note(self, api, _):
        self._write(api, api.remember, session="pi:1")

    def todo(self, api, _):
        self.outcomes[self._write(api, api.remember, role="todo", session="pi:1")] = []

    def decide(self, api, _):
        key = self.random.choice("ab")
        new = self._write(api, api.decide, claim_key=key)
        self.past |= {id_ for id_, claim in self.keyed.items() if claim == (api, key)}
        self.keyed[new] = api, key

    def supersede(self, api, old):
        if self.owner[old] is not api or old in self.past:
            with pytest.raises((NotFoundError, UsageError)):
                api.supersede(old, "refused")
            return
        new = self._write(api, lambda text: api.supersede(old, text))
        self.past.add(old)
        if old in self.keyed:
            self.keyed[new] = self.keyed[old]
        if old in self.outcomes:
            self.outcomes[new] = []

    def retract(self, api, memory):
        api.forget(memory)
        self.retracted.add(memory)

    def restore(self, api, memory):
        api.restore(memory)
        self.retracted.discard(memory)

    def resolve(self, api, outcome):
        todo = self.random.choice(list(self.outcomes) or [outcome])
        with suppress(NotFoundError, UsageError):
            api.resolve(todo, by=outcome)
            assert self.owner[todo] is self.owner[outcome] is api
            self.outcomes[todo].append(outcome)

    def visible(self, api):
        gone = self.retracted | self.past
        resolved = {todo for todo, outcomes in self.outcomes.items() if set(outcomes) - gone}
        return (
            {id_ for id_, owner in self.owner.items() if owner is api} - self.retracted - resolved
        )

    def _write(self, api, write, **options):
        token = f"t0{next(self._serial)}0x"
        saved = write(f"widget {token}", **options)["id"]
        self.owner[saved], self.token[saved] = api, token
        return saved


def answers(api, **moment):
    return {
        "list": api.list_memories(limit=999, **moment),
        "search": api.search("widget", limit=999, current=True, **moment)["results"],
        "lanes": api.search("widget", limit=999, **moment)["results"],
        "claims": api.claims(**moment),
        "check": api.check(claim_key="a", **moment),
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_changes_keeps_the_rules(api, elsewhere, monkeypatch, seed):
    clock = [START_MS]
    monkeypatch.setattr(store_module, "now_ms", lambda: clock[0])
    world, history = World([api, elsewhere], seed), []
    for step in range(90):
        clock[0] += 1000
        world.step()
        reader = world.apis[step % 2]
        visible, now = world.visible(reader), answers(reader)
        assert {memory["id"] for memory in now["list"]} == visible
        assert {result["id"] for result in now["search"]} == visible - world.past
        assert all(len(claim["current"]) <= 1 for claim in now["claims"]["claims"])
        shown = str(now) + reader.wake(include_decisions=True, max_chars=0)["text"]
        shown += reader.recall_memories("widget", max_details=5, include_superseded=True)["text"]
        assert not [id_ for id_ in world.owner.keys() - visible if world.token[id_] in shown]
        if step % 3 == 0:
            then = answers(reader, as_of=str(clock[0]))
            assert (then["list"], then["claims"]) == (now["list"], now["claims"])
            history.append((reader, str(clock[0]), then))
    assert world.retracted and world.past and any(world.outcomes.values())
    for reader, moment, then in history:
        assert answers(reader, as_of=moment) == then
