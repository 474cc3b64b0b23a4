"""Whether redaction has left enough of a reference to test an app against."""

import re
from collections import Counter

_PIECE = re.compile(r"\[[A-Z_]+_[a-z]+\]|[^\W_]+")


def is_meaningless(said: str, redacted: str, given: str, n_fields: int) -> bool:
    """`said` is the reference's text, and `given` all that the app will be given, redacted.

    A reference that is mostly stand-ins still tests an app that is handed those stand-ins and
    has to pass them on. The names of its fields carry meaning too.
    """
    before, after = (Counter(_PIECE.findall(text)) for text in (said, redacted))
    kept, lost = (before & after).total() + n_fields - 1, len((before - after).keys())
    if lost <= kept:
        return False
    return (not kept and lost > 3 and "[" in redacted) or any(
        piece not in given for piece in after - before
    )
