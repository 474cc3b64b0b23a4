"""The steps that keep the reviews current between daily runs, and remember keys and leads."""

from goldgate.reviews.asking import remember_asked_keys
from goldgate.reviews.lead_finals import remember_lead_finals
from goldgate.reviews.rereading import READ_WITH_ITEMS, REREAD, read_decisions
from goldgate.steps import reader

raw_asked_keys = reader("raw_asked_keys", remember_asked_keys, "queue_questions", is_local=True)

raw_lead_finals = reader("raw_lead_finals", remember_lead_finals, "raw_item_finals")

decisions = reader(
    "decisions",
    read_decisions,
    "raw_queues",
    writes=[*REREAD, *READ_WITH_ITEMS],
    on_demand=True,
    about="Reads just the finals and the newly completed reviews, between daily runs.",
)
