"""A small dataset in LangSmith that says which lake has written there, and how far it had got.

Its entries also carry the lake's rows that must outlive it, which hold ids and never content.
An entry's id follows from its number, so of two lakes that write at once only one succeeds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from goldgate.api.datasets import Datasets, Example
from goldgate.api.workspace import PROJECT_ID, PROJECT_NAME
from goldgate.errors import GoldgateError
from goldgate.mirror.writing import add

_MARK = {"goldgate": "journal"}
_ABOUT = "What Goldgate needs in order to recover from the loss of its lake. Do not edit or delete."


class Entry(BaseModel):
    number: int
    token: str
    """Random. A lake that lacks the last entry's token does not know all that has happened."""
    lake: str
    key: str
    """The pseudonym key's fingerprint."""
    dataset_name: str | None
    """The policy's `dataset.name`."""
    dataset_id: str | None
    approved: str | None = None
    """The version that was tagged when this publication began."""
    changing: list[str] = []
    """The runs whose examples it was about to update or remove."""
    rows: list[tuple[str, dict[str, Any]]] = []
    """Each with its lake table."""


@dataclass(frozen=True)
class Journal:
    datasets: Datasets
    id: str
    last: Entry | None

    def entries(self) -> list[Entry]:
        examples = (example for _, example in self.datasets.stream(self.id))
        own = (_entry(each) for each in examples if _MARK.items() <= each.metadata.items())
        return sorted(own, key=lambda entry: entry.number)

    def append(self, entry: Entry) -> "Journal":
        """The journal as it is afterwards, which ends with another's entry if theirs came first."""
        example = Example(entry.model_dump(mode="json"), {}, dict(_MARK))
        for refusal in add(self.datasets, self.id, [(str(entry.number), example)]).values():
            raise refusal
        return _opened(self.datasets, self.id)


def journals(datasets: Datasets, project_id: str) -> Iterator[Journal]:
    """A project has one for each deployment with a dataset of its own."""
    return (_opened(datasets, id_) for id_ in sorted(datasets.all_own(_owner(project_id))))


def start_journal(datasets: Datasets, project_id: str, project: str, dataset_name: str) -> Journal:
    name = f"{dataset_name}-journal-{project_id[:8]}"
    marks = {PROJECT_NAME: project, PROJECT_ID: project_id}
    return _opened(datasets, datasets.ensure_own(name, _owner(project_id), _ABOUT, **marks))


def _owner(project_id: str) -> str:
    return f"{project_id}/journal"


def _opened(datasets: Datasets, journal_id: str) -> Journal:
    last = datasets.newest(journal_id, **_MARK)
    return Journal(datasets, journal_id, _entry(last) if last else None)


def _entry(example: Example) -> Entry:
    try:
        return Entry.model_validate(example.inputs)
    except ValidationError:
        raise GoldgateError(
            "An entry in Goldgate's journal, the dataset with `-journal-` in its name, has been "
            "edited. Undo that in LangSmith or, if the lake is sound, delete that dataset."
        ) from None
