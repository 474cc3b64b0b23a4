"""Finds personal data in trace content and replaces it with keyed pseudonyms and surrogates."""

from goldgate.redaction.authors import Author
from goldgate.redaction.redactor import Part, Redactor, Replacement

__all__ = ["Author", "Part", "Redactor", "Replacement"]
