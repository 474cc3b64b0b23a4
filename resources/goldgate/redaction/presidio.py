"""A second opinion on names in prose, by Presidio. An optional extra."""

from collections.abc import Iterator
from pathlib import Path

from goldgate.errors import UsageError
from goldgate.redaction.spans import Span

# spaCy's memory grows with the text, and it refuses a million characters.
_CHUNK, _OVERLAP = 50_000, 200


class PresidioNames:
    def __init__(self, model: str) -> None:
        try:
            import spacy
            from presidio_analyzer.nlp_engine import SpacyNlpEngine
            from presidio_analyzer.predefined_recognizers import SpacyRecognizer
        except ImportError:
            raise UsageError(
                "`redaction.presidio_model` needs Presidio: pip install 'goldgate[presidio]'"
            ) from None
        # Presidio would download a missing model in the middle of a run.
        if not (spacy.util.is_package(model) or Path(model).is_dir()):
            raise UsageError(
                f"The spaCy model {model!r} is missing: python -m spacy download {model}"
            )
        self._engine = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": model}])
        self._engine.load()
        self._recognizer = SpacyRecognizer(supported_entities=["PERSON"])

    def find(self, text: str) -> Iterator[Span]:
        for offset in range(0, len(text), _CHUNK):
            chunk = text[offset : offset + _CHUNK + _OVERLAP]
            analysis = self._engine.process_text(chunk, "en")
            for found in self._recognizer.analyze(chunk, ["PERSON"], analysis):
                start, end = offset + found.start, offset + found.end
                yield Span(start, end, "name", text[start:end], how="prose")
