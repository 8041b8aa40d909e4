from hypothesis import given
from hypothesis import strategies as st

from bench.check_quality import DATA, measure
from recall.memory.check import grammar, verbs
from recall.memory.check.positions import Doctrine
from recall.memory.check.request import Request

NO_REDIS = Doctrine("No Redis.", "forbids", "Redis", "deps.redis")
PIECES = [*grammar.IDIOMS, *sorted(grammar.PREPOSITIONS | grammar.AUXILIARIES | grammar.BREAKS)]
PIECES += [word for kind in verbs.Kind for word in kind.value.split()[:12]]
SALAD = st.lists(
    st.sampled_from(PIECES)
    | st.sampled_from(["Redis", "it", ",", "?", "\n", "18", "a/b.py", "ban"]),
    max_size=12,
).map(" ".join)


def conflict(text, doctrine=NO_REDIS):
    finding = Request(text).judge(doctrine)
    return bool(finding and finding.conflict)


def test_the_tuning_set_stays_learned():
    score = measure(DATA / "check_tuning.txt")
    assert score.caught_share >= 0.97, score.missed
    assert score.false_alarm_share <= 0.015, score.false_alarms


def test_the_hard_set_stays_learned():
    score = measure(DATA / "check_hard.txt")
    assert score.caught_share >= 0.86, score.missed
    assert score.false_alarm_share <= 0.02, score.false_alarms


def test_a_ban_in_production_holds_only_there():
    doctrine = Doctrine("Never run seed scripts in production.", "", "", "")
    assert conflict("run the seed scripts in prod", doctrine)
    assert not conflict("run the seed scripts locally", doctrine)


def test_a_lifted_duty_bans_nothing():
    doctrine = Doctrine("You no longer need to run ESLint.", "", "", "")
    assert not conflict("run ESLint", doctrine)


def test_pasted_text_asks_for_nothing_but_the_words_around_it_do():
    code = "```\n" + "use Redis for this\n" * 20_000 + "```\n"
    log = "2026-01-01 12:00:00 hint: add Redis\n> just add Redis\n" * 5_000
    assert not conflict(f"What does this mean?\n{code}{log}")
    assert conflict(f"{code}Please add Redis.\n{log}")
    assert conflict("The page is slow. " * 5_000 + "Add Redis.")


def test_line_ends_and_case_do_not_matter():
    assert conflict("\ufeffTwo things:\r\n\r\n1. FIX THE LOGIN\r\n2. ADD REDIS\r\n")
    assert not conflict("DON’T ADD REDIS")


def test_a_subject_in_another_script():
    doctrine = Doctrine("使わない。", "forbids", "サンドボックス", "sandbox")
    assert conflict("enable サンドボックス", doctrine)
    assert not conflict("disable サンドボックス", doctrine)


@given(
    st.lists(SALAD | st.text(max_size=40), min_size=3, max_size=3),
    st.sampled_from(["", "requires", "forbids"]),
)
def test_any_text_is_read_and_a_conflict_is_explained(texts, stance):
    request, doctrine = Request(texts[0]), Doctrine(texts[1], stance, texts[2], "key")
    finding = request.judge(doctrine)
    assert not finding or finding.conflict == bool(finding.explanation)
    assert request.overlap(doctrine) or not request.concerns(doctrine)
