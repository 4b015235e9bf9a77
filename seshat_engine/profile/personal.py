"""Whether a column holds personal data, from its name and its values. This proposes; governance decides."""

import importlib
import re
from collections.abc import Callable

import numpy as np

from seshat_engine.profile import vocabulary as words
from seshat_engine.profile.coded import matching
from seshat_engine.profile.model import SENSITIVE, ColumnProfile, NearCopy, PiiClass
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.text_patterns import TextPatterns

Verdict = tuple[PiiClass, str]

_NOT_PERSONAL: Verdict = ("none", "")
_EMAIL = r"[\pL0-9._%+-]+@[\pL0-9-]+(\.[\pL0-9-]+)*\.\pL{2,}"
_PARTIES = words.CUSTOMER | words.STAFF | words.COMPANY
_SAMPLE = 40
_FEWEST_FOR_CHECKSUM = 5  # one value in ten passes a check digit by chance
_ALWAYS_PERSONAL = [
    (words.OFFICIAL_ID, "an official id, a card or a bank account"),
    (words.BIRTH, "a date of birth"),
    (words.HEALTH, "health data"),
]
_CONTACT = [
    (words.EMAIL, "an e-mail address"),
    (words.PHONE, "a phone number"),
    (words.ADDRESS, "an address"),
    (words.PERSON_NAME, "a person's name"),
]
# A shape without separators, the module of python-stdnum that checks it, and what it is.
_CHECKSUMS = [
    ("[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}", "iban", "bank account numbers (IBAN)"),
    ("3[47][0-9]{13}|[2-6][0-9]{15}", "luhn", "payment card numbers"),
    ("[0-9]{8}[A-Z]", "es.dni", "Spanish identity numbers"),
    ("[A-Z]{6}[0-9]{2}[A-Z][0-9]{2}[A-Z][0-9]{3}[A-Z]", "it.codicefiscale", "Italian tax codes"),
    ("[12][0-9]{14}", "fr.nir", "French social security numbers"),
    ("[0-9]{17}[0-9X]", "cn.ric", "Chinese identity numbers"),
    ("[0-9]{11}", "br.cpf", "Brazilian taxpayer numbers"),
    ("[0-9]{11}", "pl.pesel", "Polish identity numbers"),
    ("[0-9]{11}", "tr.tckimlik", "Turkish identity numbers"),
    ("[0-9]{11}", "de.idnr", "German tax ids"),
    ("[0-9]{12}", "in_.aadhaar", "Indian identity numbers"),
    ("[0-9]{13}", "za.idnr", "South African identity numbers"),
    ("[0-9]{10}", "se.personnummer", "Swedish identity numbers"),
    ("[0-9]{9}", "nl.bsn", "Dutch citizen numbers"),
]
# As North America, France, and countries with a trunk 0 group them. A bare run of digits could be any code.
_NATIONAL_PHONE = re.compile(
    r"(\([2-9][0-9]{2}\) ?[0-9]{3}|[2-9][0-9]{2}[-. ][2-9][0-9]{2})[-. ][0-9]{4}"
    r"|0[1-9]([ .][0-9]{2}){4}|0[1-9][0-9]{1,3} [0-9]{3,4} ?[0-9]{3,4}"
)
_SHAPES = [
    (r"((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])", "IP addresses"),
    (r"(?i)([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[23f][0-9a-f]{3}(:[0-9a-f]{1,4})*::[0-9a-f:]+", "IP addresses"),
]
# A phone, bank account or card number inside a longer text.
_MENTION = re.compile(
    r"(?<![\w+-])(?:(?P<phone>\+[1-9][0-9 ()./-]{7,18}[0-9])"
    r"|[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[0-9]{1,3})?|[2-6][0-9]{3}(?:[ -]?[0-9]{4}){3})(?![\w-])"
)


def from_name(name: ColumnName) -> Verdict:
    if name.says(words.ABOUT):
        return _NOT_PERSONAL
    for vocabulary, what in _ALWAYS_PERSONAL:
        if name.says(vocabulary):
            return "personal", f"Its name suggests {what}."
    if name.is_staff:
        return _staff_or_company(name) or _NOT_PERSONAL
    if name.role in ("money", "quantity", "rate", "date", "flag") or name.says(words.REGION, words.POSTAL):
        return _NOT_PERSONAL
    owner = _staff_or_company(name)
    for vocabulary, what in _CONTACT:
        if name.says(vocabulary):
            return owner or ("personal", f"Its name suggests {what}.")
    return _from_name_or_id(name, owner)


def from_values(texts: TextPatterns, name: ColumnName, *, is_measure: bool) -> Verdict:
    column = texts.column
    with_at = texts.with_shape("@")
    if with_at.any() and (rows := int(column.counts[with_at][matching(column.values.filter(with_at), _EMAIL)].sum())):
        return _staff_or_company(name) or ("personal", f"An e-mail address is in {rows:,} of its rows.")
    if is_measure or not column.real_count or name.says(words.BARCODE):
        return _NOT_PERSONAL
    real = np.flatnonzero(column.is_real)
    sample = column.values.take(real[:: max(1, len(real) // _SAMPLE)]).to_pylist()
    if what := _by_checksum(sample):
        return "personal", f"Its values pass the checksum of {what}."
    for shape, what in _SHAPES:
        if _most_pass(sample, re.compile(shape).fullmatch):
            return "personal", f"Its values have the shape of {what}."
    if _most_pass(sample, _NATIONAL_PHONE.fullmatch):
        return _staff_or_company(name) or ("personal", "Its values have the shape of phone numbers.")
    if _most_pass(sample, re.compile(r"(\+|00)[1-9][0-9 ()./-]{7,20}").fullmatch) and _most_pass(sample, _is_phone):
        return _staff_or_company(name) or ("personal", "Its values are international phone numbers.")
    return _NOT_PERSONAL if name.is_code else _from_mentions(texts, name)


def propagate_pii(columns: list[ColumnProfile], copies: list[NearCopy]) -> list[ColumnProfile]:
    """Marks more columns as personal: a bare `name` in a table with personal data, and copies of personal columns."""
    by_name = {column.name: column for column in columns}
    if any(column.pii == "personal" for column in columns):
        for column in columns:
            if (
                column.pii == "none"
                and column.role != "identifier"
                and ColumnName(column.name).is_only(words.BARE_NAME)
            ):
                verdict = {"pii": "personal", "pii_reason": "It is a name, in a table that holds personal data."}
                by_name[column.name] = column.model_copy(update=verdict)
    pairs = [(copy.column, copy.copy_of) for copy in copies]
    # Copies point to earlier columns: first carry the verdict back to the original, then forward to its other copies.
    for known, other in [*reversed(pairs), *(pair[::-1] for pair in pairs)]:
        if by_name[known].pii in SENSITIVE and by_name[other].pii not in SENSITIVE:
            verdict = {"pii": by_name[known].pii, "pii_reason": f"It holds the same values as {known}."}
            by_name[other] = by_name[other].model_copy(update=verdict)
    return list(by_name.values())


def is_new_reason(old: ColumnProfile, new: ColumnProfile) -> bool:
    """Whether the later profile gives a reason for calling the column personal that is new in more than a count."""
    before, after = (re.sub(r"in [0-9,]+ of", "", column.pii_reason) for column in (old, new))
    return after not in before


def _staff_or_company(name: ColumnName) -> Verdict | None:
    """The staff or company verdict, if the name says that the column is not about a private person."""
    if name.says(words.STAFF):
        return "staff", "Its name says that it is about staff."
    if name.says(words.COMPANY, words.PREMISES) and not name.says(words.CUSTOMER):
        return "company", "Its name says that it is about a business."
    return None


def _from_name_or_id(name: ColumnName, owner: Verdict | None) -> Verdict:
    if not (name.is_code or name.says(words.NAME) or name.is_only(_PARTIES) or _PARTIES.intersection(name.words[-1:])):
        return _NOT_PERSONAL
    if name.says(words.STAFF):
        return owner or _NOT_PERSONAL
    if name.says(words.COMPANY):
        return "company", "Its name says that it is about a business."
    # In `customer_order_no` the number is the order's.
    if name.says(words.CUSTOMER) and not (name.is_code and words.DOCUMENT.intersection(name.words[1:])):
        if name.is_code:
            return "pseudonymous", "It is a person's id: whoever holds the matching list can name them."
        return "personal", "Its name suggests a person's name."
    return _NOT_PERSONAL


def _from_mentions(texts: TextPatterns, name: ColumnName) -> Verdict:
    """Finds account and phone numbers in free text. Columns of codes are skipped: one in ten passes a check digit."""
    long_digits = np.flatnonzero(texts.with_shape("(9[ ()./-]{0,2}){9}"))
    if not len(long_digits) or not texts.with_shape("aaa").any():
        return _NOT_PERSONAL
    sample = texts.column.values.take(long_digits[:: max(1, len(long_digits) // _SAMPLE)]).to_pylist()
    found = list(filter(None, map(_MENTION.search, sample)))
    accounts = [one[0] for one in found if not one["phone"]]
    if accounts and (what := _by_checksum(accounts)):
        return "personal", f"Some of its values hold {what}."
    if any(_is_phone(one[0]) for one in found if one["phone"]):
        return _staff_or_company(name) or ("personal", "Some of its values hold international phone numbers.")
    return _NOT_PERSONAL


def _by_checksum(sample: list[str]) -> str | None:
    compact = [re.sub("[ .-]", "", value).upper() for value in sample]
    for shape, module, what in _CHECKSUMS:
        enough = len(compact) >= _FEWEST_FOR_CHECKSUM or module in ("iban", "luhn")
        if enough and _most_pass(compact, re.compile(shape).fullmatch):
            is_valid = importlib.import_module(f"stdnum.{module}").is_valid
            if _most_pass(compact, is_valid):
                return what
    return None


def _is_phone(value: str) -> bool:
    import phonenumbers  # slow to load, and most tables never need it

    try:
        number = phonenumbers.parse(re.sub("^00", "+", value))
    except phonenumbers.NumberParseException:
        return False
    # Codes padded with zeros also start with 00, so those must be numbers that are really in use.
    return phonenumbers.is_possible_number(number) if value.startswith("+") else phonenumbers.is_valid_number(number)


def _most_pass(sample: list[str], test: Callable[[str], object]) -> bool:
    allowed = len(sample) // 5
    for value in sample:
        allowed -= not test(value)
        if allowed < 0:
            return False
    return True
