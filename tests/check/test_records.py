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


def test_a_record_that_removes_a_part_does_not_rule_out_the_whole(api):
    text = "Remove the Elasticsearch proxy\n\nWe will exclude this Puppet code."
    api.decide(text, claim_key="adr.0022-remove-the-elasticsearch-proxy")
    assert not api.check("use Elasticsearch for search")["conflict"]
    assert not api.check("use Puppet to install nginx")["conflict"]
    assert api.check("add an Elasticsearch proxy")["conflict"]


def test_a_record_stands_for_its_choice_and_not_for_its_description(api):
    text = (
        'Message broker\n\nChosen option: "RabbitMQ on three nodes", because we know it.\n'
        "Each node uses security groups. Jenkins deploys it. We will not use Kafka."
    )
    api.decide(text, claim_key="adr.0004-message-broker")
    assert api.check("get rid of RabbitMQ")["conflict"]
    assert api.check("add Kafka")["conflict"]
    assert not api.check("remove the security groups")["conflict"]


def test_ruling_out_a_version_leaves_the_thing_itself(api):
    api.decide("We are dropping support for Python 3.9", claim_key="python")
    assert api.check("use Python 3.9 for this script")["conflict"]
    assert not api.check("let's use Python for this script")["conflict"]
