from hypothesis import given
from hypothesis import strategies as st

WORDS = "never use drop not don't replace with from to instead of Redis İ v1.2 `x` - ? . , ( \n"
texts = st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=10).map(" ".join)


def test_any_decision_and_any_request_give_a_verdict(api):
    @given(texts, texts)
    def check(decision, request):
        api.decide(f"Redis {decision}", claim_key="cache")
        assert api.check(f"Redis {request}")["conflict"] in (True, False)

    api.decide("never İ drop Redis", claim_key="other")
    check()
