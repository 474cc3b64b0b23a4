"""The words and codes that addresses are written in."""

import re

from goldgate.redaction.lexicon import (
    CALENDAR,
    GRAMMAR,
    look_up,
    words,
)

TYPES = words(
    "street st str road rd avenue ave lane ln drive dr boulevard blvd court ct terrace crescent "
    "place pl close way highway hwy parkway pkwy square sq mews gardens alley turnpike"
)
# Also common after a count, as in "2 Bonus Points", so these need a second sign.
_LOOSE_TYPES = words(
    "row walk grove hill park green view rise circle cir trail loop plaza pike path quay wharf "
    "parade heights crossing ridge point cove creek bend run pass vale gate end manor meadow field "
    "commons esplanade broadway route estate junction landing valley bridge circus yard "
    "plain canyon motorway freeway expressway bypass approach promenade nagar"
)
FOREIGN_TYPES = words(
    "rue quai chemin impasse allée avenida avda av calle carrer paseo camino carrera rua travessa "
    "praça estrada alameda viale piazza piazzale corso vicolo strada ul ulica aleja utca út u tér "
    "straße strasse str gasse platz weg allee vei veien vej gata gatan väg vägen tie katu terrasse "
    "cesta náměstí třída jalan jl sokak cad caddesi marg "
    "útja rambla callejón ronda travesía pasaje borgo rodovia ул улица проспект пр οδός λεωφόρος"
)
LEADING_TYPES = FOREIGN_TYPES | words("via largo plaza avenue boulevard bd place route")
PARTICLES = words(
    "sur am de del della delle dei degli di da das do dos du des la las le les los el van e y"
)
UNIT = (
    r"(?:(?i:apto?|apartment|suite|ste|unit|flat|studio|level|floor|room|bldg|building|h\.no|piso"
    r")\.? ?#?[A-Z]?\d+[A-Za-z]?\b|\d\d?(?:st|nd|rd|th) (?i:floor)|\d\d?\.?[ºª](?: ?[A-H]\b)?)"
)
POSTCODE = (
    r"(?:(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|\d{4} ?[A-Z]{2}"
    r"|\d{5}-\d{3,4}|\d{2,4}-\d{3,4}|\d{3} \d\d|\d{4,6})"
)
WORD = r"(?:(?:[^\W\d_]|∆)[\w'\u2019∆-]{0,40}|\d{1,3}(?:st|nd|rd|th)\b)"
ANY_UNIT = re.compile(rf"\b{UNIT}")
EACH_WORD = re.compile(WORD)


def is_type(word: str) -> bool:
    return word in TYPES or word in _LOOSE_TYPES or word.removesuffix("s") in _LOOSE_TYPES


def is_street_word(word: str, is_loose: bool) -> bool:
    lowered = word.lower()
    if lowered in CALENDAR or (lowered in GRAMMAR and word not in PARTICLES):
        return False
    if not word.islower() or word[0].isdigit() or lowered in PARTICLES:
        return True
    if lowered in FOREIGN_TYPES:
        return True
    return is_loose and (is_type(lowered) or not look_up(word).is_everyday)
