"""Whether a whole value, such as a field's, is a person's name."""

from goldgate.redaction.authors import Author
from goldgate.redaction.lexicon import GRAMMAR, Reading, is_place, look_up
from goldgate.redaction.names import cues
from goldgate.redaction.names.tokens import LONGEST_NAME, is_filler, looks_full, tokens_in


def could_be_name(value: str) -> bool:
    """For a value under a key that may be a person's: "Ana Ruiz", but not "Family Bundle"."""
    tokens = [each for each in tokens_in(value, 0, len(value)) if not is_filler(each)]
    if not 0 < len(tokens) <= LONGEST_NAME or is_a_thing(value):
        return False
    first, *rest = (token.word for token in tokens)
    if is_place(value) and (rest or not first.is_common):
        return False
    if first.reading == Reading.WORD:
        return len(rest) == 1 and rest[0].reading == Reading.NAME and rest[0].is_family
    if first.reading == Reading.PROPER and not (rest or first.is_given or first.is_family):
        return False
    everyday = [word for word in rest if word.reading == Reading.WORD]
    return not everyday or (len(everyday) == 1 and first.is_given and not first.is_everyday)


def is_name_by_itself(written: str) -> bool:
    """For one word under a person's key: "Grace" and "Zorvath", but not "Guest" or "Selenium"."""
    word = look_up(written)
    if word.reading == Reading.EITHER:
        return word.is_given and word.is_common
    is_unknown = word.reading == Reading.RARE and written.istitle() and not word.is_thing
    return is_unknown or word.reading == Reading.NAME


def has_a_listed_name(value: str) -> bool:
    """One that is nothing else, or two that are everyday words too."""
    words = [token.word for token in tokens_in(value, 0, len(value)) if not token.word.is_thing]
    readings = [word.reading for word in words]
    return Reading.NAME in readings or readings.count(Reading.EITHER) > 1


def is_a_thing(value: str) -> bool:
    """Plainly no person, whatever key it is under: "Acme Corp", "Track My Parcel"."""
    *others, last = parts = value.lower().replace(".", " ").split() or [""]
    is_a_sentence = len(parts) > 2 and not GRAMMAR.isdisjoint(parts)
    if is_a_sentence and all(look_up(part).is_everyday for part in parts):
        return True
    return bool(others) and last in cues.THINGS and not look_up(last).is_common


def is_full_name(value: str) -> bool:
    """For a value with nothing around it to go by."""
    tokens = tokens_in(value, 0, len(value))
    if not (len(tokens) > 1 and value[0].isupper() and could_be_name(value)):
        return False
    first, last = tokens[0].word, tokens[-1].word
    is_listed = first.is_given or last.is_family
    return is_listed and last.reading != Reading.WORD and looks_full(first, last, Author.APP)
