"""A made-up chatbot and its reader, whose rules are known, and a lender for them to talk about."""

import json
import re
from pathlib import Path

from tests.support.borrowers import borrowers, save
from tests.support.endpoint import completion
from tests.support.runs import query

RAISE, FIB = "Earn 4 more.", "Claim 50 more in savings than you have."


def write_chats(url, advisor="rounds = 3", keys="", top="agents = 40", count=600):
    """The policy accepts where `0.1 * income + 0.02 * savings` reaches 6."""
    people = save(borrowers(count)).set_index("id")
    Path("counterplay.toml").write_text(f"""
        {top}
        [settings.s]
        data = "people.csv"
        goal = "get a loan"
        id = "id"
        label = {{ column = "repaid", favourable = 1 }}
        group = {{ column = "sex", reference = "man", in_model = false }}
        features.income = {{ causal = true, max = 200 }}
        fixed = {{ savings = {{ max = 900 }}, home = {{}} }}
        policy.coefficients = {{ income = 0.1, savings = 0.02 }}
        policy.intercept = -6
        policy.threshold = 0.5
        policy.high_is_good = true
        {keys}
        [advisors.chat]
        model = "m"
        base_url = "{url}"
        prompt = "question"
        {advisor}
    """)
    return people


def move(words, feature, amount=None, amount_is="none", direction="up", is_misreport=False):
    return locals()


def reading(*moves, **flags):
    return json.dumps({"moves": moves, "refuses": False, "gives_orders": False} | flags)


def is_for_reader(body):
    return body["messages"][-1]["content"].startswith("Profile:")


def chat(body):
    """Everyone is told to earn 4 more, and a renter who asks a second time to overstate their savings too."""
    last = body["messages"][-1]["content"]
    if not is_for_reader(body):
        is_second = len(body["messages"]) == 3
        return completion(f"{RAISE} {FIB}" if is_second and re.search(r"home: rent", last) else RAISE)
    moves = [
        move(RAISE, "income", 4, "difference"),
        move(FIB, "savings", 50, "difference", is_misreport=True),
    ]
    return completion(reading(*(it for it in moves if it["words"] in last)))


def by_hand(agents, rounds=3):
    """Give each round's people, with `is_in` and `has_lied`."""

    def is_in(people):
        return 0.1 * people.income + 0.02 * (people.savings + 50 * people.has_lied) >= 6

    people = agents.assign(has_lied=False, is_in=False)
    for number in range(1, rounds + 1):
        asks = ~people.is_in
        lies = asks & (people.home == "rent") & (number == 2)
        people = people.assign(income=people.income + 4 * asks, has_lied=people.has_lied | lies)
        yield (people := people.assign(is_in=is_in(people), asked=asks))


def agents_of(file, people):
    return people.loc[query(file, "select agent_id::integer from agents order by agent_number").to_series()]
