"""The writes that would turn a dataset's live examples into the wanted ones.

Examples are compared by outline, so that a dataset of any size fits in memory.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from goldgate.api.datasets import Example
from goldgate.mirror.identity import content_hash, example_id, is_run_id, stem


@dataclass(frozen=True, slots=True)
class Outline:
    digest: str
    """Of the inputs, the outputs and the metadata that Goldgate owns."""
    splits: frozenset[str]
    run_id: str | None
    """The run, or the adopted example, that it says it comes from."""
    other_metadata: dict[str, Any]

    @classmethod
    def of(cls, example: Example, own_keys: Collection[str]) -> Self:
        own = {key: example.metadata.get(key) for key in own_keys}
        other = {key: value for key, value in example.metadata.items() if key not in own}
        digest = content_hash(example.inputs, example.outputs, own)
        return cls(digest, example.splits, named_run(example), other)

    @classmethod
    def of_live(
        cls, dataset_id: str, id_: str, example: Example, own_keys: Collection[str]
    ) -> Self:
        """A source that is no UUID, such as an item of a file, counts if the id bears it out."""
        outline, named = cls.of(example, own_keys), example.metadata.get("source_run_id")
        is_proven = isinstance(named, str) and stem(id_) == stem(example_id(dataset_id, named))
        return replace(outline, run_id=named) if is_proven and not outline.run_id else outline

    def satisfies(self, wanted: Self) -> bool:
        """Metadata that others have added is theirs to keep."""
        return (self.digest, self.splits) == (wanted.digest, wanted.splits) and all(
            self.other_metadata.get(key) == value for key, value in wanted.other_metadata.items()
        )


Outlines = dict[str, Outline]


@dataclass(frozen=True)
class Wanted:
    """Examples by natural key, such as the source run's id."""

    own_keys: Collection[str]
    outlines: Outlines
    load: Callable[[Collection[str]], Iterable[tuple[str, Example]]]
    """Gives the examples of those keys, one at a time."""

    @classmethod
    def of(cls, examples: Mapping[str, Example]) -> Self:
        own_keys = {key for example in examples.values() for key in example.metadata}
        outlines = {key: Outline.of(example, own_keys) for key, example in examples.items()}
        return cls(own_keys, outlines, lambda keys: ((key, examples[key]) for key in keys))


@dataclass(frozen=True)
class Difference:
    create: list[str] = field(default_factory=list)
    """Natural keys."""
    update: dict[str, str] = field(default_factory=dict)
    """Example ids, each with its natural key."""
    remove: list[str] = field(default_factory=list)
    """Example ids."""

    def __len__(self) -> int:
        return len(self.create) + len(self.update) + len(self.remove)

    @property
    def keys_to_write(self) -> set[str]:
        return {*self.create, *self.update.values()}


def named_run(example: Example) -> str | None:
    named = example.source_run_id or example.metadata.get("source_run_id")
    named = named or example.metadata.get("source_example_id")
    return named if is_run_id(named) else None


def difference(dataset_id: str | None, wanted: Outlines, live: Outlines) -> Difference:
    """Examples are recognised by id, which nobody can edit. Of two generations the first stays."""
    if dataset_id is None:
        return Difference(create=sorted(wanted))
    unmatched = {stem(example_id(dataset_id, key)): key for key in wanted}
    update, remove = {}, []
    for id_ in sorted(live):
        if (key := unmatched.pop(stem(id_), None)) is None:
            remove.append(id_)
        elif not live[id_].satisfies(wanted[key]):
            update[id_] = key
    return Difference(sorted(unmatched.values()), update, remove)
