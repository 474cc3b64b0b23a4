"""Public texts from ../shared, each cut in two: a half to tune on, and a half held out."""

import gzip
import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parents[3] / "shared/data"
Record = dict[str, Any]


def _is_held_out(group: str) -> bool:
    return sha256(group.encode()).digest()[0] % 2 == 1


def _lines(path: str) -> list[Record]:
    content = (DATA / path).read_bytes()
    lines = (gzip.decompress(content) if path.endswith(".gz") else content).splitlines()
    return [json.loads(line) for line in lines]


def template_opening(row: Record) -> str:
    """The first words outside the labelled spans. Variants of one template share them."""
    text = row["text"]
    for _, start, end in sorted(row["spans"], key=lambda span: -span[1]):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(re.findall("[a-z]+", text.lower())[:3])


def personal_texts(held_out: bool) -> list[Record]:
    rows = _lines("pii_prose/texts.jsonl")
    return [row for row in rows if _is_held_out(template_opening(row)) == held_out]


def replies(category: str, held_out: bool) -> list[str]:
    """Four systems describe each product, forecast or match, and all four fall on one side."""
    return [
        row["output"]
        for row in _lines("d2t_spans/items.jsonl")
        if row["category"] == category
        and _is_held_out("-".join(row["item_id"].split("-")[:2])) == held_out
    ]


def help_desk_messages(role: str, held_out: bool) -> list[str]:
    return [
        message["content"]
        for row in _lines("llm_rubric_real/items.jsonl")
        if _is_held_out(row["item_id"]) == held_out
        for message in row["input"]
        if message["role"] == role
    ]


def airline_conversations(held_out: bool) -> list[list[Record]]:
    rows = _lines("tau_airline/trajectories.jsonl.gz")
    return [row["messages"] for row in rows if _is_held_out(str(row["task_id"])) == held_out]
