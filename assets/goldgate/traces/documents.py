"""What an app retrieved."""

from collections.abc import Iterator, Sequence
from typing import Any

from goldgate.jsontext import dumps
from goldgate.traces.executed import Run, kind_of, unwrapped

_DOCUMENT_TEXT = ("page_content", "pageContent")
_TEXT_FIELDS = (*_DOCUMENT_TEXT, "text", "content")
_LIST_FIELDS = ("documents", "docs", "results")


def retrieved_texts(runs: Sequence[Run]) -> list[str]:
    """Each once. A retriever inside another, such as a reranker's, only offered candidates."""
    retrievers = {run.get("id"): run for run in runs if kind_of(run) == "retriever"}
    texts = [
        text
        for run in retrievers.values()
        if retrievers.keys().isdisjoint(run.get("parent_run_ids") or ())
        for text in _texts(unwrapped(run.get("outputs")))
    ]
    if not retrievers:
        texts = [text for run in runs for text in _marked_documents(run.get("outputs"))]
    return list(dict.fromkeys(filter(None, texts)))


def _texts(found: Any) -> Iterator[str]:
    if isinstance(found, str):
        yield found
    elif isinstance(found, list):
        for item in found:
            yield from _texts(item)
    elif isinstance(found, dict) and found:
        fields = (*_TEXT_FIELDS, *_LIST_FIELDS, "kwargs")
        field = next((name for name in fields if name in found), None)
        yield from _texts(found[field]) if field else [dumps(found).decode()]


def _marked_documents(value: Any) -> Iterator[str]:
    """LangChain's documents, for an app that searches in a plain function or a tool."""
    if isinstance(value, dict):
        yield from (value[name] for name in _DOCUMENT_TEXT if isinstance(value.get(name), str))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _marked_documents(item)
