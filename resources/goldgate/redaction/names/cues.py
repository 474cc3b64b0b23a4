"""What the words around a capitalised word say about it: a person, a place or a thing."""

import re
from functools import cached_property, lru_cache

import re2

from goldgate.redaction.authors import Author
from goldgate.redaction.dates import MONTHS
from goldgate.redaction.lexicon import GRAMMAR, look_up, words

TITLES = words(
    "mr mrs ms mx miss dr prof professor sir madam dame rev herr frau mme mlle monsieur madame "
    "señor señora sra srta signor signora"
)
NOT_NAMES = words(
    "required optional missing wrong incorrect correct invalid unknown none null true false name "
    "date dob last first email phone address customer user support team there back tomorrow today "
    "later asap"
)
"""What follows "name is" or "call me" in place of a name."""
THINGS = words(
    "inc llc ltd plc gmbh corp corporation company co group holdings partners associates labs "
    "systems solutions services software technologies media bank insurance airlines airways "
    "motors foods shop store stores market mall outlet boutique bakery cafe café coffee bar grill "
    "kitchen restaurant pizza hotel inn resort hardware books pharmacy clinic hospital school "
    "college university academy institute library museum gallery centre center theatre theater "
    "stadium station airport terminal street st road rd avenue ave boulevard square bridge city "
    "town village county island beach bay valley falls springs heights river lake club foundation "
    "plan plans bundle pack package tier edition series collection kit set pro plus max mini lite "
    "ultra premium basic card account api sdk cloud app award prize act day bed chair sofa table "
    "desk lamp jacket dress boots key bot"
)
"""A phrase that ends in one of these names a business, a place or a product."""
PEOPLE = (
    "account_holder applicant attendee beneficiary buyer caller cardholder contact customer "
    "driver employee guest member passenger patient payee payer person recipient sender student "
    "traveler traveller user guarantor next_of_kin policy_holder"
)
"""As a key or a label, each holds a person."""

_RELATIONS = (
    "wife|husband|partner|spouse|son|daughter|child|kid|baby|mother|father|mum|mom|dad|brother|"
    "sister|aunt|uncle|cousin|niece|nephew|grand(?:ma|pa|mother|father|son|daughter)|friend|"
    "(?:girl|boy)friend|fianc[eé]e?|colleague|coworker|neighbou?r|boss|landlord|tenant|roommate|"
    "doctor|nurse|patient|passenger|guest|customer|client|guardian|companion|cardholder|nanny|"
    "(?:flat|house)mate|carer|(?:guy|man|woman|lady|someone) (?:call|nam)ed|"
    "hij[oa]|espos[oa]|marido|herman[oa]|filh[oa]|figli[oa]|moglie|marito|fils|fille|zoon|dochter"
)
_INTRODUCTION = re2.compile(
    r"(?i)(?:\b(?:(?:my|his|her|first|last|full|middle|maiden|family|given|legal) name|surname)"
    "(?: is| was|['\u2019]s|:)"
    r"|\bcalls me|\bnamed (?:him|her)|\bin the name of"
    r"|\b(?:mr|mrs|mx|herr|frau|mme|señora?|sra|prof|(?-i:Ms|Dr))\.?"
    "|je m['\u2019]appelle|mon nom est|me llamo|mi nombre es|mein name ist|ich hei(?:ß|ss)e"
    "|meu nome é|me chamo|mi chiamo|mijn naam is|ik heet|jag heter|nazywam się|меня зовут"
    "|jeg hed?[dt]er|mam na imię|jmenuji se|nimeni on|mă numesc|benim adım|nama saya) "  # noqa: RUF001
)
_STREET = re.compile(r"\d+ (?:\w+ ){1,3}Dr\.? \Z")
_GREETED = re.compile(
    r"(?i)\b(?:(?:hi|hello|dear)[,:]? "
    r"|(?:regards|sincerely|cheers|thanks|thank you|best|wishes|yours)[,.!]?\s*[\n,]\s*)\Z"
)
_ADDRESSED = re.compile(
    rf"(?:\b(?:hey|thanks|thank you|sorry|good (?:morning|afternoon|evening)|hola"
    rf"|bonjour|hallo|ciao|olá|{_RELATIONS})[,:]? |\b(?:call me|i am|i['\u2019]?m|sir|miss"
    r"|soy|sou(?: [ao])?|sono|je suis|ich bin|hier ist|ik ben"
    r"|(?:speak|spoke|speaking|talk|talked|talking) (?:to|with)"
    r"|(?:assigned|escalated|forwarded|handed)(?: \w+){0,2} to|(?:you\W?re|you|me|put) through to"
    r"|ask for|attn:?|signed|c/o) "
    r"|(?:^|\n)\W{0,4}name\W{0,2}: ?\**\s?(?=\Z))\Z",
    re.IGNORECASE,
)
_ROLE_LABEL = re.compile(
    r"\b(?:(?:emergency contact|contact person|next of kin|guarantor|guardian|patient|passenger"
    r"|spouse|signed|signature|witness|(?:policy|card|account) ?holder)(?:\**:[ *]{0,4}| is )"
    r"|name on (?:the |my )?(?:card|account)(?:\**:[ *]{0,4}| is | ))\Z",
    re.IGNORECASE,
)
_PERSON_LABEL = re.compile(rf"(?i)\b(?:{PEOPLE.replace(' ', '|').replace('_', ' ')})\**:[ *]+\Z")
_LINE_END = re.compile(r"[. ]*(?:$|[\r\n|;)])")
_ACTS = re.compile(
    r"(?:['\u2019]s (?:wife|husband|son|daughter|mother|father|birthday|passport)"
    r"| (?:here|speaking|said|says|told|asked|wrote|phoned|emailed|lives|lived|wants|thinks|"
    r"promised|was born|and (?:i|me|his|her)|from (?:our|your|the) \w+ team"
    r"|(?:in|from|at|on) (?:billing|accounts|sales|support|reception|HR|the front desk)"
    r"|will (?:call|contact|email|phone|ring|meet|greet|collect|pick|drive|visit|sign|be in touch"
    r"|get back)))\b",
    re.IGNORECASE,
)
_SPOKEN_TO = re.compile(r", (?:I|you|your|we|can|could|please|thank)\b")
_SUBJECT = re.compile(
    r"[,:]|['\u2019]s\b| (?:is|was|has|had|and|will|would|should|can|could|did|does|just|never"
    r"|\w{2,}ed|spent|went|got|left|sent|paid|made|took|gave|needs|works"
    r"|began|became|won|came)(?:n?['\u2019]t)?\b"
)
_WORDS = re.compile(r"[\w'\u2019]+|[^\w\s]")
_DETERMINERS = words("the a an my your our their its his new another any each every")
# "The" is left out, as some languages put it before a name.
_DETERMINERS |= words("une un una uno um uma ein eine einen een")
_WHERE = words("in at near around via across throughout visit visiting outside towards")
_SOMEWHERE = re.compile(
    rf"(?i)\b(?:{'|'.join(sorted(_WHERE))}|(?:weather|forecast|outlook|town|city) (?:for|of)) \Z"
)
_PLACE_NAME = re.compile(r"(?:(?:In|At) |(?:San|Santa|Santo|São|Las|Los|Fort|Port|Mount|Lake) )\w")
_ORIGIN = words("from to into between")
_TOOL = words(
    "on using use uses install installed bought buy for ordered run running vs than configure "
    "through support supports accept accepts sell sells "
    "deploy take takes taking took prescribe prescribed refill stock"
)
_MODEL = re.compile(r" (?:[A-Za-z]{0,3}\d\w*\b(?![ -]?\d|[:/]|[.,]\d\d)|[A-Z]{2,}\b)")
_PRODUCT = re.compile(
    r" (?:app|api|plan|card|store|shop|phone|server|cluster|model|software|subscription|brand"
    r"|key|screws?|screwdriver|wrench|bed|chair|sofa|line|branch|office|area|region|airport)s?\b"
)
_EPONYM = re.compile(
    r"(?:['\u2019]s?)? (?:disease|syndrome|palsy|lymphoma|sarcoma|thyroiditis|law|theorem)\b"
)
_PRONOUN = re.compile(r" (?:I|you|we|he|she|it|they|this|that|there|the|my)\b")
_FORECAST = re.compile(
    r" (?:will|can|is) [^.]*\b(?:rain|cloud|sunny|snow|skies|overcast|weather|temperature)"
)
_OWNED = re.compile(r" (?:account|booking|reservation|order|family|case|file|ticket|fan)\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?\n:|\"\u201c*#>-])[\s\"'(\u201c\u2018*]*\Z")
_DESCRIBED = re.compile(
    r"(?i)(?:\b\d[\d,.]*|\b(?:a|an|the|my|your|our) (?:wrong|right|old|new|same|latest|last|first"
    r"|next|other|free|current|whole)|\b(?:pay|paid|paying|works|sync\w*"
    r"|(?:log|sign)\w* ?in) with) \Z|[=(] ?'\Z"
)
_RATED = re.compile(
    r"(?: is| are| isn['\u2019]?t| not)? (?:cheaper|supported|accepted|included"
    r"|enabled|disabled|broken|down|crash(?:es|ed)|works with)\b"
)
_HANDLED = re.compile(
    r"(?i)\b(?:(?:(?:un|re)?install|restart|reboot)(?:ed|ing)?|(?:compatible|integrat\w+) with"
    r"|(?:plugin|sdk)s? for|powered by|(?:bottle|glass|tub|pack|version)e?s? of) \Z"
)
_MADE = re.compile(
    r"(?: is| are| isn['\u2019]?t| not)? (?:compatible|installed|built in|in stock|deprecated"
    r"|integration|plugin|pipeline|server|cluster|v?\d+\.\d+\.\d)s?\b|(?:['\u2019]s)? (?:Law|Act)\b"
)
# "Is there a Ruiz?" and "the Claimant Ruiz" are people, but "the Eggs Benedict" is not.
_ARTICLE = re.compile(r"\b[Tt]he (?:[A-Z][a-z]+[^\Ws]s )?\Z")
_UNQUALIFIED = re.compile(r"[.?!]| (?:is|was|(?:and|or) the)\b")
_NO_NOUN = re.compile(rf"$|[.,?!]| (?:{'|'.join(sorted(GRAMMAR))})\b")
_SIGNED = re.compile(r"(?:[.!?] |\n)[-~] ?\Z")
_DATE = re.compile(r",? \d")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")
_MONTH_AFTER = re.compile(rf"(?:,| (?:and|or|to|through|until)) {_MONTH.pattern}")
_MAYBE_WHEN = re.compile(r"(?i)\b(?:from|to|through|for|of|by|and|or) \Z")
_WHEN = re.compile(
    r"(?i)\b(?:until|till|since|during|early|late|mid|last|next|(?:end|start) of) \Z"
)


@lru_cache(maxsize=4)
def introductions(text: str) -> set[int]:
    """Where the text says outright that a name comes next."""
    ends = (found.end() for found in _INTRODUCTION.finditer(text))
    return {end for end in ends if not _STREET.search(text, max(0, end - 64), end)}


def is_somewhere(before: str, capitalised: str) -> bool:
    """As in "near Eforie Nord" or "Santa Rosa"."""
    return bool(_SOMEWHERE.search(before[-24:]) or _PLACE_NAME.match(capitalised))


def is_inanimate(before: str, name: str, after: str) -> bool:
    """Placed as no person is: "install Julia", "the Eggs Benedict was cold"."""
    # Not "the Ruiz who called", "the Ruiz booking" or "restart Julia's laptop".
    is_counted = _UNQUALIFIED.match(after) and _ARTICLE.search(before[-24:])
    is_handled = _NO_NOUN.match(after) and _HANDLED.search(before[-24:])
    is_eponym = _EPONYM.match(after) and " " not in name and not look_up(name).is_given
    return bool(is_counted or is_handled or is_eponym or _MADE.match(after))


def starts_sentence(before: str) -> bool:
    return _SENTENCE_START.search(before[-8:] if len(before) < 8 else "x" + before[-8:]) is not None


class Around:
    """The text on either side of what may be a name."""

    def __init__(
        self, before: str, after: str, author: Author = Author.APP, is_abroad: bool = False
    ) -> None:
        self.before, self.after = before, after
        last = _WORDS.findall(before[-14:].lower())[-1:] if before.endswith(" ") else []
        previous = last[0] if last else ""
        self.is_where, self.is_origin = previous in _WHERE, previous in _ORIGIN
        self.is_tool, self.is_for = previous in _TOOL, previous == "for"
        means_it_is = previous == "its" and author == Author.PERSON
        means_to = is_abroad and previous in ("a", "an")
        is_determined = previous in _DETERMINERS and not (means_it_is or means_to)
        self.is_thing = is_determined or bool(_PRODUCT.match(after))
        self.has_model_number = bool(_MODEL.match(after))

    @cached_property
    def is_addressed(self) -> bool:
        """After a greeting, a sign-off, or a word for a person."""
        is_signature = not self.after.strip() and _SIGNED.search(self.before) is not None
        is_led = self.is_greeted or _ADDRESSED.search(self.before) is not None
        return is_signature or is_led or self.is_labelled

    @property
    def is_greeted(self) -> bool:
        """As a letter opens or closes."""
        return _GREETED.search(self.before) is not None

    @property
    def is_entry(self) -> bool:
        """The whole value of a label for a person. In a transcript, more words would follow."""
        return bool(_LINE_END.match(self.after) and _PERSON_LABEL.search(self.before[-24:]))

    @cached_property
    def is_labelled(self) -> bool:
        """After a form's label for a person, which holds whoever wrote the text."""
        return _ROLE_LABEL.search(self.before[-32:]) is not None

    @property
    def is_described(self) -> bool:
        """Counted, rated or paid with, as things are: "2 Avios", "Is Turo cheaper?"."""
        return bool(_DESCRIBED.search(self.before[-24:]) or _RATED.match(self.after))

    @property
    def is_human(self) -> bool:
        return self.is_addressed or self.acts or self.is_spoken_to

    @property
    def opens_question(self) -> bool:
        """Placed as the Will of "Hello, Will I need it?"."""
        return self.before.endswith(", ") and _PRONOUN.match(self.after) is not None

    @property
    def acts(self) -> bool:
        """Followed by something that only people do or have."""
        return _ACTS.match(self.after) is not None

    @property
    def is_subject(self) -> bool:
        return self.acts or _SUBJECT.match(self.after) is not None

    @property
    def is_spoken_to(self) -> bool:
        return _SPOKEN_TO.match(self.after) is not None

    @property
    def is_in_a_list(self) -> bool:
        return self.before.endswith((" and ", " or ", " by ", " with "))

    @property
    def is_forecast(self) -> bool:
        return _FORECAST.match(self.after) is not None

    @property
    def is_owner(self) -> bool:
        return _OWNED.match(self.after) is not None

    @property
    def starts_sentence(self) -> bool:
        return starts_sentence(self.before)

    @property
    def is_in_a_calendar(self) -> bool:
        """Placed as a month is: "until May", "from April to June"."""
        if _WHEN.search(self.before) or _MONTH_AFTER.match(self.after):
            return True
        is_led = _MAYBE_WHEN.search(self.before) is not None
        return is_led and _MONTH.search(f"{self.before} {self.after}") is not None

    @property
    def is_date(self) -> bool:
        return _DATE.match(self.after) is not None
