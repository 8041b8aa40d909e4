import pytest

RECORDS = {
    "adr.0001-use-postgres-for-orders": "Use Postgres for orders\n\nOrders are kept in Postgres.",
    "adr.0002-use-elasticache-for-redis": "Use Elasticache for Redis\n\n"
    "We are using Elasticache instead of provisioning our own Redis instances.",
}


@pytest.mark.parametrize(
    ("request_text", "conflict"),
    [
        ("use MongoDB for orders", True),
        ("replace Postgres with MySQL", True),
        ("add an index in MySQL", False),
        ("add Redis", False),
    ],
)
def test_a_decision_record_speaks_for_its_own_topic(api, request_text, conflict):
    for key, text in RECORDS.items():
        api.decide(text, claim_key=key)
    assert api.check(request_text)["conflict"] is conflict
