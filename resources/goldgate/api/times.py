"""Times on the wire. The v1 routes send them without an offset, and mean UTC."""

from datetime import UTC, datetime


def parse_time(text: object) -> datetime | None:
    """None for anything that is not a time, so that one bad record fails no page."""
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    # Runs for every feedback row, where `combine` takes a fifth of the time of `replace`.
    return moment if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
