"""Finds what redaction now takes for personal in content that was published before it did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from http import HTTPStatus
from itertools import islice

from goldgate.api.datasets import Datasets, Example, batches
from goldgate.api.prompts import unless
from goldgate.datasets.golden import PROVENANCE
from goldgate.jsontext import loads
from goldgate.judge.hub import Hub
from goldgate.judge.prompt import examples_shown, runs_shown
from goldgate.judge.roster import prompt_names
from goldgate.lake.loading import store
from goldgate.mirror.difference import named_run
from goldgate.mirror.identity import content_hash
from goldgate.mirror.owned import ever_written
from goldgate.project import Project
from goldgate.redaction import Author, Part
from goldgate.redaction.redactor import Redacted
from goldgate.reviews.content import parts_of
from goldgate.traces.faults import Unreadable, contained
from goldgate.traces.stored import stored_traces
from goldgate.trajectories.reference import METADATA_KEY

_FROM_TRACES = """
    select list(source_run_id) from examples anti join kept_examples on run_id = source_run_id
"""


@dataclass(frozen=True)
class Exposure:
    place: str
    name: str
    version: str
    n_examples: int
    kinds: list[str]


@dataclass
class Search:
    exposures: list[Exposure] = field(default_factory=list)
    examples: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By dataset id, the examples that hold something in any version."""
    older_tags: list[str] = field(default_factory=list)
    """As `dataset:tag`, the tags of those datasets that are not on their newest version."""


def search(project: Project) -> Search:
    """Reads each state that an example has had, once, and each of Goldgate's commits."""
    datasets, found, approved = Datasets(project.api.client), Search(), _approved(project)
    for dataset_id in ever_written(project):
        name = datasets.name_of(dataset_id) or dataset_id
        held: dict[str, set[str]] = {}
        for version, changed, examples in _history(datasets, dataset_id):
            held = {
                id_: kinds
                for id_, kinds in held.items()
                if id_ not in (held if changed is None else changed)
            }
            unknown = (pair for pair in examples if _digest(pair[1]) not in approved)
            held |= {id_: kinds for id_, _, kinds in redacted_again(project, unknown) if kinds}
            if held:
                kinds = sorted(set().union(*held.values()))
                found.exposures.append(Exposure("dataset", name, version, len(held), kinds))
                found.examples[dataset_id] |= held.keys()
        if dataset_id in found.examples:
            *older, _ = datasets.versions(dataset_id).values()
            found.older_tags += [f"{name}:{tag}" for tags in older for tag in tags]
    with unless(HTTPStatus.FORBIDDEN):
        for name in prompt_names(project):
            found.exposures += _in_prompt(project, Hub(project, name))
    _remember(project, found.exposures)
    return found


def search_if_redaction_changed(project: Project) -> Search | None:
    known = project.tables.value("select fingerprint from live(raw_exposures)")
    if known == project.redactor.fingerprint:
        return None
    if known or project.tables.value("select exists (from raw_inherited_examples)"):
        return search(project)
    _remember(project, [])  # All that a new lake has published went through this redaction.
    return None


def redacted_again(
    project: Project, examples: Iterable[tuple[str, Example]]
) -> Iterator[tuple[str, Example, set[str]]]:
    """Each example as it would be now, and the kinds that this hides."""
    for batch in batches(examples):
        sources = {id_: named_run(example) for id_, example in batch.items()}
        with stored_traces(project.tables, list(filter(None, sources.values()))) as traces:
            stored = set(traces)
            for id_, example in batch.items():
                source, trace = sources[id_], []
                if source in stored:
                    with suppress(Unreadable), contained():
                        trace = list(parts_of(traces.turn(source)))
                yield id_, *_again(project, example, trace)


def _again(project: Project, example: Example, trace: list[Part]) -> tuple[Example, set[str]]:
    """The trace knows who wrote what, and names that the example alone would not give away."""
    metadata = {key: value for key, value in example.metadata.items() if key not in PROVENANCE}
    parts = [
        Part("inputs", example.inputs, Author.STEP if trace else Author.PERSON),
        Part("outputs", example.outputs, Author.STEP if trace else Author.APP),
        Part("metadata", metadata, Author.STEP),
    ]
    redacted = project.redactor.redact_trace([*parts, *trace], is_redacted=True)
    inputs, outputs, metadata = islice(redacted.values(), len(parts))
    new = replace(example, inputs=inputs, outputs=outputs, metadata=example.metadata | metadata)
    return new, _kinds(redacted, len(parts))


def _kinds(redacted: Redacted, n_parts: int) -> set[str]:
    return {each.kind for each in redacted.replacements(slice(n_parts))}


def _history(
    datasets: Datasets, dataset_id: str
) -> Iterator[tuple[str, set[str] | None, Iterator[tuple[str, Example]]]]:
    """Each version, the ids that it changed (None for all), and those examples."""
    previous = None
    for version in datasets.versions(dataset_id):
        changed = datasets.changed_ids(dataset_id, previous, version) if previous else None
        if changed is None:
            yield version, None, datasets.stream(dataset_id, version)
        else:
            yield version, changed, datasets.by_id(dataset_id, sorted(changed), version)
        previous = version


def _approved(project: Project) -> set[str]:
    """What the gate lets through today needs no second look."""
    columns = ("inputs", "reference_outputs", METADATA_KEY)
    ids = project.tables.value(_FROM_TRACES) or []
    rows = project.tables.scan("examples", ("source_run_id", *columns), "source_run_id", ids)
    return {content_hash(*(loads(row[name] or "null") for name in columns)) for row in rows}


def _digest(example: Example) -> str | None:
    ours = content_hash(example.inputs, example.outputs, example.metadata.get(METADATA_KEY))
    is_plain = example.metadata.keys() <= {*PROVENANCE, METADATA_KEY, "policy_hash"}
    return ours if is_plain else None


def _in_prompt(project: Project, hub: Hub) -> Iterator[Exposure]:
    for commit, manifest in hub.own_commits.items():
        shown = Part("examples", examples_shown(manifest), Author.MANUAL)
        trace: list[Part] = []
        with stored_traces(project.tables, runs_shown(manifest)) as traces:
            for run_id in traces:
                with suppress(Unreadable), contained():
                    trace += parts_of(traces.turn(run_id))
        if kinds := _kinds(project.redactor.redact_trace([shown, *trace], is_redacted=True), 1):
            yield Exposure("prompt", hub.name, commit, len(runs_shown(manifest)), sorted(kinds))


def _remember(project: Project, exposures: list[Exposure]) -> None:
    record = {"id": "search", "fingerprint": project.redactor.fingerprint}
    store(project.tables, "raw_exposures", [record | {"places": list(map(asdict, exposures))}])
