"""Detects a text file's encoding."""

import codecs
import re
import unicodedata
from collections import Counter

from seshat_engine.errors import InputError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# The likeliest first, which settles ties.
_LATIN = ("cp1252", "cp1250", "cp1254", "mac-roman", "cp850", "iso8859-2", "cp1257")
_OTHER_SCRIPTS = (
    *("cp1251", "cp1256", "cp932", "gb18030", "cp950", "cp949"),
    *("cp1253", "cp1255", "cp874", "koi8-r", "cp866"),
)
_WESTERN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüßœ"
_ALPHABETS = (
    "àâæçéèêëîïôœùûü",
    "äöüßé",
    "áéíñóúüºª",
    "áâãàçéêíóôõúºª",
    "àèéìòù",
    "åäöæøé",
    "áðéíóúþæö",  # without its rare ý, which is how the Turkish dotless i reads in cp1252
    "ąćęłńóśźż",
    "áčďéěíňóřšťúůýž",
    "áäčďéíĺľňóôŕšťúýž",
    "áéíóöőúüű",
    "ăâîşţ",
    "čćđšž",
    "çğıİöşüâ",
    "ąčęėįšųūž",
    "āčēģīķļņšūž",
)
_EVERYDAY_SIGNS = "\u00a0€£¥¢°®™©–—‘’“”„«»…•·×½¼¾²³µ§±¿¡´"
_WORD_WITH_HIGH_BYTES = re.compile(rb"[^\x00-\x3f]{0,40}[\x80-\xff][^\x00-\x3f]{0,40}")
_WORDS_JUDGED = 2000


def known_encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError(f'"{name}" is not a known encoding. Try utf-8, utf-16 or cp1252.') from None


def declared_encoding(start: bytes) -> str | None:
    """From a byte order mark, or from the zero bytes that UTF-16 puts beside each ASCII character."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    start = start[:4096].rstrip(b"\0")
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def guess_encoding(sample: bytes) -> str:
    """Guesses the encoding of bytes that are not all ASCII. The sample may end in the middle of a character."""
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(sample)
    broken = len(text) - len(text.encode(errors="ignore").decode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - broken
    if valid >= broken:
        return "utf-8"  # Damaged UTF-8 is reported by line, where any other reading would garble it in silence.
    lines = [line for line in sample.splitlines() if not line.isascii()][:_WORDS_JUDGED]
    words = _WORD_WITH_HIGH_BYTES.findall(b"\n".join(lines)[:200_000])[:_WORDS_JUDGED]
    joined = b" ".join(words)
    high = sum(byte >= 0x80 for byte in joined)
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}|(?:[\x81-\x9f][\x40-\x7e]){3,}", joined)))
    if in_runs > high / 2 and (encoding := _other_script(joined)):
        return encoding
    return min(_LATIN, key=lambda encoding: _oddness(joined, encoding))


def _other_script(words: bytes) -> str | None:
    import charset_normalizer

    # The library judges language only in texts of some length.
    text = b" ".join([words] * (1 + 200 // len(words)))
    matches = charset_normalizer.from_bytes(text, cp_isolation=list(_OTHER_SCRIPTS), preemptive_behaviour=False)
    best = matches.best()
    return codecs.lookup(best.encoding).name if best else None


def _oddness(words: bytes, encoding: str) -> float:
    """Scores how unlike real words the text is. General detectors mistake Latin code pages when accents are few."""
    try:
        text = words.decode(encoding)
    except UnicodeDecodeError:
        return float("inf")
    seen = Counter(char for char in text if not char.isascii())
    letters = {char: count for char, count in seen.items() if char.isalpha() and char not in _EVERYDAY_SIGNS}
    # Western tables often mix the names of many countries, so there any Western letter is at home.
    alphabets = (*_ALPHABETS, _WESTERN) if encoding in ("cp1252", "mac-roman", "cp850") else _ALPHABETS
    foreign = min(
        sum(count for char, count in letters.items() if char not in alphabet and char.lower() not in alphabet)
        + (len(letters) / 100 if alphabet == _WESTERN else 0)
        for alphabet in alphabets
    )
    rare_signs = sum(count for char, count in seen.items() if char not in letters and char not in _EVERYDAY_SIGNS)
    misplaced = sum(map(_is_misplaced, f" {text}", text, f"{text[1:]} "))
    return (foreign + 2 * rare_signs + 2 * misplaced) * (0.5 if encoding == _LATIN[0] else 1)


def _is_misplaced(before: str, char: str, after: str) -> bool:
    if char.isascii():
        return False
    if char.isalpha():
        return char.isupper() and before.islower()
    if unicodedata.category(char) == "Zs" or char in "’´–—":
        return False
    return after.isalpha() and (before.isalpha() or (after.islower() and char not in "“‘„«¿¡"))
