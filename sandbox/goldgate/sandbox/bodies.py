"""Request bodies, as JSON or as the SDK's multipart uploads."""

from typing import Any

from python_multipart import MultipartParser
from python_multipart.multipart import parse_options_header

from goldgate.sandbox.records import Row, loads


def parse_body(content: bytes, content_type: str) -> Any:
    """None for an empty or malformed body, which a route that needs one refuses."""
    kind, options = parse_options_header(content_type)
    try:
        if kind == b"multipart/form-data":
            return _json_parts(content, options.get(b"boundary", b""))
        return loads(content) if content else None
    except ValueError:
        return None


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
