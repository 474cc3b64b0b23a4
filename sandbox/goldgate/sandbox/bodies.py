"""Request bodies, as JSON or as the SDK's multipart uploads."""

from collections import defaultdict
from typing import Any

import zstandard
from python_multipart import MultipartParser
from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers

from goldgate.sandbox.records import Row, as_row, loads


def parse_body(content: bytes, headers: Headers) -> Any:
    """None for an empty or malformed body, which a route that needs one refuses."""
    kind, options = parse_options_header(headers.get("content-type", ""))
    try:
        if headers.get("content-encoding") == "zstd":
            content = zstandard.ZstdDecompressor().stream_reader(content).readall()
        if kind == b"multipart/form-data":
            return _json_parts(content, options.get(b"boundary", b""))
        return loads(content) if content else None
    except (ValueError, zstandard.ZstdError):
        return None


def join_parts(parts: Row, name_length: int) -> dict[tuple[str, ...], Row]:
    """Put records back together: the part `<name>.inputs` is the field `inputs` of `<name>`."""
    records: dict[tuple[str, ...], Row] = defaultdict(dict)
    for part, value in parts.items():
        words = part.split(".")
        name, field = tuple(words[:name_length]), words[name_length:]
        if len(name) == name_length:
            records[name] |= {field[0]: value} if field else as_row(value)
    return records


def _json_parts(content: bytes, boundary: bytes) -> Row:
    """Parts by name. Attachments are dropped."""
    parts: list[tuple[str, bytearray]] = []

    def on_header_value(data: bytes, start: int, end: int) -> None:
        if name := parse_options_header(data[start:end])[1].get(b"name"):
            parts.append((name.decode(), bytearray()))

    def on_part_data(data: bytes, start: int, end: int) -> None:
        if not parts:
            raise ValueError("a part has no name")
        parts[-1][1].extend(data[start:end])

    parser = MultipartParser(
        boundary, {"on_header_value": on_header_value, "on_part_data": on_part_data}
    )
    parser.write(content)
    return {name: loads(bytes(data)) for name, data in parts if "attachment" not in name.split(".")}
