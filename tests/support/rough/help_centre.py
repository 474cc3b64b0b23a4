"""The help centre's simulated traffic."""

from contextlib import suppress
from math import factorial

from support.rough.apps.help_chain import PAGES, chain

POLICY = {
    "project": "help-centre",
    "write": True,
    "dataset": {"holdout_share": 0},
    "evaluation": {"target": "help_chain:chain.invoke", "repetitions": 1},
}
AWKWARD = {
    "our own field names": {"name": "Local History Centre", "address": "3 Mill Lane"},
    "json in a string": {"form": r'{"note": "café \ud83d", "email": "mia@customer.example"}'},
    "huge integer": {"arrangements": factorial(30)},
}


def play(traffic):
    for topic in PAGES:
        traffic.send(f"about {topic}", chain, {"question": f"Tell me about {topic}."})
    for topic, review in (("refunds", "run"), ("returns", "thread")):
        opening, follow_up = {"question": f"Do you do {topic}?"}, {"question": "And delivery?"}
        traffic.send(f"{topic}: opening", chain, opening, topic, review=None)
        traffic.send(f"{topic}: follow-up", chain, follow_up, topic, review)
    # The chain returns its inputs with its answer.
    for label, fields in AWKWARD.items():
        traffic.send(label, chain, {"question": "How does collection work?"} | fields)
    traffic.send("wrong answer", chain, {"question": "Do you sell gift cards?"}, scores=(0, 0))
    traffic.send("disputed", chain, {"question": "Is it free to send back?"}, scores=(1, 0))
    with suppress(KeyError):
        traffic.send("crashed", chain, {"query": "Hello?"})
