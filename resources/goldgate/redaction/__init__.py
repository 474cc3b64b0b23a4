"""Finds personal data in trace content and replaces it with keyed pseudonyms."""

from goldgate.redaction.redactor import Redactor

__all__ = ["Redactor"]
