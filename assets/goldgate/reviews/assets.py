"""The steps that keep the reviews current between daily runs, and remember who was a lead."""

from goldgate.reviews.lead_finals import remember_lead_finals
from goldgate.reviews.rereading import READ_WITH_ITEMS, REREAD, read_decisions
from goldgate.steps import reader

raw_lead_finals = reader("raw_lead_finals", remember_lead_finals, "raw_item_finals")

decisions = reader(
    "decisions",
    read_decisions,
    "raw_queues",
    writes=[*REREAD, *READ_WITH_ITEMS],
    on_demand=True,
    about="Reads just the finals and the newly completed reviews, between daily runs.",
)
