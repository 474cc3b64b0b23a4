"""A scenario: the records that a sandbox starts with, and their folder of JSON Lines files."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

from goldgate.errors import GoldgateError, suggest
from goldgate.sandbox.records import Row, dumps, loads

# What the sandbox itself needs of a record. Every other field is filled in, or served as it stands.
REQUIRED_TEXT = {
    "projects": "name",
    "queues": "name",
    "queue_items": "queue_id",
    "feedback_configs": "feedback_key",
    "prompts": "name",
}
LISTS_OF = {"commits": dict, "rubric_items": dict, "completed_by": str}


@dataclass
class Scenario:
    """Records in the API's own shapes. Each list is one `<name>.jsonl` file."""

    projects: list[Row] = field(default_factory=list)
    members: list[Row] = field(default_factory=list)
    runs: list[Row] = field(default_factory=list)
    feedback: list[Row] = field(default_factory=list)
    queues: list[Row] = field(default_factory=list)
    queue_items: list[Row] = field(default_factory=list)
    rules: list[Row] = field(default_factory=list)
    feedback_configs: list[Row] = field(default_factory=list)
    prompts: list[Row] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        """A missing file is an empty list."""
        names = [f"{kind.name}.jsonl" for kind in fields(cls)]
        paths = sorted(Path(folder).glob("[!.]*.jsonl"))
        known = [path for path in paths if path.name in names]
        if not known:
            raise GoldgateError(
                f"{folder} is not a scenario. Name a folder that holds projects.jsonl."
            )
        for path in paths:
            # A misspelt file would otherwise be served as an empty list.
            if path not in known:
                raise GoldgateError(f"{path} is no part of a scenario. {suggest(path.name, names)}")
        return cls(**{path.stem: list(_read_rows(path)) for path in known})

    def write(self, folder: Path | str) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for kind in fields(self):
            with Path(folder, f"{kind.name}.jsonl").open("wb") as file:
                file.writelines(dumps(row) + b"\n" for row in getattr(self, kind.name))


def _read_rows(path: Path) -> Iterator[Row]:
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not (text := line.removeprefix(BOM_UTF8).strip()):
                continue
            try:
                yield _parse_row(text, path.stem)
            except ValueError as error:
                raise GoldgateError(
                    f"{path}, line {number}: {getattr(error, 'msg', error)}. "
                    "Write one JSON object on each line, in UTF-8."
                ) from None


def _parse_row(text: bytes, kind: str) -> Row:
    row = loads(text)
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    if (name := REQUIRED_TEXT.get(kind)) and not isinstance(row.get(name), str):
        raise ValueError(f"the record needs text under {name!r}")
    if isinstance(row.get("id"), list | dict):
        raise ValueError("'id' must be text")
    for name in LISTS_OF.keys() & row.keys():
        entries, entry_type = row[name] or [], LISTS_OF[name]
        if not isinstance(entries, list) or not all(isinstance(e, entry_type) for e in entries):
            raise ValueError(
                f"{name!r} must be a list of {'ids' if entry_type is str else 'objects'}"
            )
    return row
