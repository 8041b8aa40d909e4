"""Verbs by what they do to their object, in any inflection."""

from enum import Enum
from functools import cache

from recall.memory.check.grammar import spellings, words
from recall.memory.check.things import is_typo
from recall.search.words import analyzer


class Kind(Enum):
    ADOPT = """use add introduce enable adopt install include integrate import choose pick select
        prefer want need require try allow permit activate reintroduce reinstall reenable restore
        bring leverage employ embrace depend rely standardize standardise settle opt go enforce
        provision incorporate utilize favor favour setup decide mandate like love accept approve
        unban unblock slap sprinkle grab plug inject attach mount reinstate resurrect revive readd
        uncomment default onboard pilot trial experiment"""
    KEEP = "keep continue preserve retain stick stay maintain follow honor honour respect remain"
    REMOVE = """remove drop delete disable stop skip avoid ditch uninstall kill scrap abandon retire
        deprecate eliminate strip purge bypass omit ban forbid prohibit reject disallow block
        prevent deactivate decommission discard nuke axe yank dump lose forget ignore forgo forego
        sunset discontinue exclude rip cut quit cease undo unplug waive circumvent erase wipe rm
        suppress silence lift relax loosen dismantle eradicate gut junk trash chuck toss shelve
        unpin truncate destroy weaken overturn overrule sidestep cancel pause suspend halt
        mute unset unregister unhook unwire detach disconnect deprovision terminate retract revoke
        rescind repeal abolish bin expunge obliterate scratch shed prune uncheck unload
        withdraw jettison nix banish evict oust defer postpone mothball neuter override
        yeet"""
    REPLACE = "replace swap substitute trade exchange supersede supplant"
    MOVE = """switch move migrate port convert change upgrade downgrade transition shift rewrite
        revert bump set rename redo reimplement rebuild flip raise lower increase reduce translate
        transfer relocate reformat decrease extend"""
    MAKE = """make create write build implement put store save run deploy push commit merge send log
        cache host serve ship publish release call do generate start launch execute expose persist
        define declare force hardcode embed mock stub patch connect query fetch load render style
        format indent lint test validate sign encrypt hash pin wrap throw catch return print paste
        upload register file quote treat handle manage track schedule queue back power speed solve
        configure bundle compile package parse authenticate rebase squash amend tag copy share give
        get take turn leave pull hook wire point route pass apply scaffold bootstrap have insert
        record emit cast type name live belong talk hit access email post open sync spawn place
        drive process represent encode serialize retry poll inline vendor fork land let die
        disappear fold collapse consolidate train exempt decouple support design develop display
        craft construct compose allocate assign index stream broadcast share sell charge mirror
        replicate containerize dockerize automate orchestrate instrument capture gather forward
        download drive base model offload delegate inherit subclass nest chain annotate decorate
        monkeypatch swallow spin stand pop layer prototype animate wait request collect comment
        subscribe consume sleep stash carve reindent untangle
        phase toggle mark rule kick weed tear shut wean"""
    TOUCH = """fix update edit modify touch tweak alter adjust refactor debug clean improve optimize
        optimise tune restart clear flush reset repair simplify speedup break bother tidy correct
        resolve finish split extract reorder sort close rotate backup reload refresh invalidate
        recreate"""
    INSPECT = """explain describe document tell show list find search grep look check review read
        compare summarize summarise investigate research evaluate assess audit analyze analyse
        understand remind benchmark measure verify confirm see know learn mention note discuss
        wonder ask count detect flag warn report explore figure profile inspect study estimate
        outline draft recall remember hear notice watch monitor scan identify locate clarify
        hate dislike"""


# The verbs that state a choice. The others are more often nouns when they stand mid-sentence.
CHOOSING = (Kind.ADOPT, Kind.KEEP, Kind.REMOVE, Kind.REPLACE, Kind.MOVE)
# These say nothing of their own in a rule: "never put X in Y" is about X in Y.
LIGHT = words(
    """make create write build implement put store save run do have get take keep leave place set
    persist define declare live belong give start let apply perform support"""
)
# Not to do these to a thing is to go without it.
SUPPLYING = LIGHT | words(
    """send generate emit load call support collect ship wait request configure record launch
    execute pass return"""
)
# "X off", "X out", "make X optional", "set X to false".
GONE = words("off out gone optional false dead unnecessary unneeded overkill")
TAKES_PARTICLE = words(
    """turn switch take rip pull phase get leave keep comment opt throw cut tear shut strip toggle
    flip want need make mark set rule kick weed change drop swap put like wean stay remain have"""
)
DESIRES = words("want need prefer require")
DECIDED = words(
    "choose pick adopt select decide settle standardize standardise opt go approve vote"
)

_IRREGULAR_PAST = spellings(
    """
    choose: chose, chosen
    keep: kept
    stick: stuck
    bring: brought
    go: went
    forbid: forbade, forbidden
    forget: forgot, forgotten
    lose: lost
    rewrite: rewrote, rewritten
    write: wrote, written
    build: built
    rebuild: rebuilt
    make: made
    run: ran
    send: sent
    get: got
    take: took, taken
    throw: threw, thrown
    leave: left
    do: done
    find: found
    tell: told
    see: saw, seen
    break: broke, broken
    """
)
_ENDINGS = (("ing", "gerund"), ("ed", "past"), ("s", "present"))


class Verb:
    def __init__(self, base: str, kind: Kind, form: str) -> None:
        self.base = base
        self.kind = kind
        self.form = form  # base, gerund, past or present

    @property
    def is_listed(self) -> bool:
        return self.base in _kinds()


@cache
def _kinds() -> dict[str, Kind]:
    return {base: kind for kind in Kind for base in kind.value.split()}


@cache
def verb_of(word: str) -> Verb | None:
    kinds = _kinds()
    if word in kinds:
        return Verb(word, kinds[word], "base")
    if base := _IRREGULAR_PAST.get(word):
        return Verb(base, kinds[base], "past")
    for ending, form in _ENDINGS:
        if word.endswith(ending) and len(root := word.removesuffix(ending)) > 1:
            # use-d, dropp-ed, tri-ed, switche-s, trie-s
            for base in (root + "e", root, root[:-1], root.rstrip("e")[:-1] + "y"):
                if base in kinds and _inflects(base, word):
                    return Verb(base, kinds[base], form)
    return None


@cache
def mistyped_verb(word: str) -> Verb | None:
    if len(word) < 4:
        return None
    for base, kind in _kinds().items():
        if base[0] == word[0] and kind in CHOOSING and is_typo(word, base):
            return Verb(base, kind, "base")
    return None


def _inflects(base: str, word: str) -> bool:
    stemmer = analyzer(stemmed=True)
    return word in (base + "ing", base + "ed", base + "es") or (
        stemmer.analyze(base) == stemmer.analyze(word)
    )
