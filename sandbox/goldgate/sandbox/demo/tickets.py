"""Support tickets, and the replies and tool results that go with them."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

from ruamel.yaml import YAML

from goldgate.sandbox.demo.recorder import Person, Record

TEST_CARD = "4111 1111 1111 1111"


@cache
def phrases() -> dict[str, Any]:
    text = files("goldgate.sandbox.demo").joinpath("tickets.yaml").read_text(encoding="utf-8")
    return dict(YAML(typ="safe").load(text))


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Record
    result: Record


@dataclass(frozen=True)
class Ticket:
    category: str
    question: str
    facts: Record
    personal_data: tuple[str, ...]

    @property
    def right_answer(self) -> str:
        return str(phrases()["categories"][self.category]["right"].format_map(self.facts))

    @property
    def mistakes(self) -> list[str]:
        """The failure modes that a reply to it can show."""
        return list(phrases()["categories"][self.category]["wrong"])

    def wrong_answer(self, mistake: str) -> str:
        return str(phrases()["categories"][self.category]["wrong"][mistake].format_map(self.facts))

    def tool_calls(self, *, skip_verification: bool = False) -> list[ToolCall]:
        facts = self.facts
        order, total = {"order_id": facts["order"]}, float(facts["total"])
        customer = {"full_name": facts["name"], "street_address": facts["street"]}
        calls: dict[str, tuple[Record, Record]] = {
            "verify_order": (order, {"verified": True, "item": facts["product"], "total": total}),
            "issue_refund": (order | {"amount": total}, {"status": "refunded", "amount": total}),
            "track_shipment": (order, {"carrier": facts["carrier"], "due_in_days": facts["days"]}),
            "lookup_invoice": (order, {"charges": 1, "total": total}),
            "search_catalog": ({"query": facts["product"]}, {"warranty_months": facts["months"]}),
            "lookup_customer": ({"email": facts["email"]}, {"status": "active", **customer}),
        }
        return [
            ToolCall(name, *calls[name])
            for name in phrases()["categories"][self.category]["tools"]
            if not (skip_verification and name == "verify_order")
        ]


def write_ticket(rng: Random, category: str | None = None, *, overshares: bool = False) -> Ticket:
    book = phrases()
    categories = book["categories"]
    if category is None:
        [category] = rng.choices(list(categories), [c["share"] for c in categories.values()])
    facts = _order(rng)
    parts = [
        rng.choice(book["openers"]),
        rng.choice(categories[category]["asks"]).format_map(facts),
        rng.choice(book["details"]),
        rng.choice(book["closers"]),
    ]
    personal = [facts["email"], facts["name"], facts["street"]] if category == "account" else []
    if overshares:
        phone = f"+1 202 555 01{rng.randrange(100):02}"
        parts.insert(2, f"I paid with {TEST_CARD}. Call {phone} or write to {facts['email']}.")
        personal += [TEST_CARD, phone, facts["email"]]
    return Ticket(category, " ".join(filter(None, parts)), facts, tuple(dict.fromkeys(personal)))


def _order(rng: Random) -> Record:
    customer = Person(rng.choice(phrases()["customers"]))
    total = rng.randrange(12, 240) + rng.choice((0.0, 0.5, 0.95))
    return {
        "order": f"{rng.choice('ABCDEFGH')}-{rng.randrange(10_000, 100_000)}",
        "product": rng.choice(phrases()["products"]),
        "total": f"{total:.2f}",
        "other_total": f"{total + rng.randrange(5, 60):.2f}",
        "carrier": rng.choice(("Parcelwing", "Snailfree", "Boxhopper")),
        "days": rng.randrange(2, 7),
        "months": rng.choice((12, 24, 36)),
        "name": customer.name,
        "email": customer.email,
        "street": f"{rng.randrange(10, 900)} Imaginary Lane",
    }
