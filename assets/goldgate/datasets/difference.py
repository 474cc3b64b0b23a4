"""The writes that would turn a dataset's live examples into the wanted ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from goldgate.api.datasets import Example, Examples
from goldgate.datasets.identity import example_id, same_content, stem

Wanted = Mapping[str, Example]
"""By natural key, such as the source run's id."""


@dataclass(frozen=True)
class Difference:
    create: dict[str, Example] = field(default_factory=dict)
    """By natural key. The others are by example id."""
    update: Examples = field(default_factory=dict)
    remove: Examples = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.create or self.update or self.remove)


def matches(live: Example, wanted: Example) -> bool:
    """Metadata that others have added is theirs to keep."""
    ours = {name: live.metadata.get(name) for name in wanted.metadata}
    contents = (live.inputs, live.outputs, ours), (wanted.inputs, wanted.outputs, wanted.metadata)
    return live.splits == wanted.splits and same_content(*contents)


def difference(dataset_id: str | None, wanted: Wanted, live: Examples) -> Difference:
    """Examples are recognised by id, which nobody can edit. Of two generations the first stays."""
    if dataset_id is None:
        return Difference(create=dict(wanted))
    unmatched = {stem(example_id(dataset_id, key)): key for key in wanted}
    update, remove = {}, {}
    for id_ in sorted(live):
        if (key := unmatched.pop(stem(id_), None)) is None:
            remove[id_] = live[id_]
        elif not matches(live[id_], wanted[key]):
            update[id_] = wanted[key]
    return Difference({key: wanted[key] for key in sorted(unmatched.values())}, update, remove)
