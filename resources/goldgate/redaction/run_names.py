"""Whether a run's name, which is published without its trace, can be told to name nobody."""

import re

from goldgate.redaction.fields import key_words
from goldgate.redaction.lexicon import Reading, look_up, words
from goldgate.redaction.names.cues import TITLES

_PLAIN = re.compile(r"[A-Za-z_:./ -]+(?:\d{1,2}(?:\.\d{1,2}){0,2}[A-Za-z_:./ -]*)?")
_ACRONYM = re.compile(r"(?<![A-Z])[A-Z]{2,4}(?![a-z])")
_JARGON = words("chatbot llm langchain langgraph rerank reranker embedder subgraph webhook")
_LONGEST = 100


def names_nobody(label: str) -> bool:
    """True of "BenefitsRAG" and "price_check", and false of "Chat with Mark"."""
    if len(label) > _LONGEST or not _PLAIN.fullmatch(label):
        return False
    acronyms, parts = {each.lower() for each in _ACRONYM.findall(label)}, key_words(label)
    for at, part in enumerate(parts):
        word = look_up(part)
        if word.reading == Reading.EITHER:
            is_harmless = not word.is_common or (at == 0 and len(parts) > 1 and " " not in label)
        elif word.reading == Reading.RARE:
            is_harmless = part in acronyms or part in _JARGON
        else:
            is_listed = word.reading == Reading.PROPER and (word.is_given or word.is_family)
            is_harmless = word.reading != Reading.NAME and not is_listed
            is_harmless |= part in acronyms and not word.is_common and len(parts) > 1
        if part in TITLES or not is_harmless:
            return False
    return True
