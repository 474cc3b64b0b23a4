"""A text that is being searched for names."""

from goldgate.redaction.authors import Author
from goldgate.redaction.names import cues
from goldgate.redaction.spans import Span
from goldgate.redaction.writing import Style

_LOOK = 64


class Prose:
    def __init__(self, text: str, author: Author) -> None:
        self.text, self.author, self.style = text, author, Style(text)
        self.introduced = cues.introductions(text)
        """Where the text says that a name begins."""

    def before(self, start: int) -> str:
        return self.text[max(0, start - _LOOK) : start]

    def around(self, start: int, end: int) -> cues.Around:
        after, is_abroad = self.text[end : end + _LOOK], self.style.language is not None
        return cues.Around(self.before(start), after, self.author, is_abroad)

    def name(self, start: int, end: int) -> Span:
        """It is doubtful unless the text itself says that it is a name."""
        is_doubtful = start not in self.introduced
        return Span(start, end, "name", self.text[start:end], is_doubtful, "prose")
