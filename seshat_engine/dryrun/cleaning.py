"""What cleaning does to text before any cast."""

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.vectors import TEXTS, Mask, as_mask
from seshat_engine.maps.rules import Text, ValueTable
from seshat_engine.values import WHITESPACE, clean, respelling

_NOTHING = pa.scalar(None, TEXTS)
# Windows-1252 spells some bytes with other characters than Latin-1 does. Either may have done the damage.
_AS_LATIN_1 = {
    ord(character): byte for byte in range(0x80, 0xA0) for character in bytes([byte]).decode("cp1252", "ignore")
}


def text_of(raw: pa.Array, text: Text) -> pa.Array:
    texts = trimmed(raw, text.repair_encoding)
    texts = trimmed(respelling.with_plain_digits(texts), False) if text.plain_digits else texts
    return trimmed(respelling.unwrapped(texts), False) if text.unwrap_text else texts


def trimmed(raw: pa.Array, repair_encoding: bool) -> pa.Array:
    if repair_encoding:
        suspects = pc.match_substring_regex(raw, "[\u00c2-\u00f4]").fill_null(False)
        repairs = pa.array(map(_repaired, raw.filter(suspects).to_pylist()), TEXTS)
        raw = pc.replace_with_mask(raw, suspects, repairs)
    texts = pc.utf8_trim(raw, WHITESPACE)
    return set_null(texts, as_mask(pc.equal(pc.binary_length(texts), 0)))


def is_in(texts: pa.Array, wanted: tuple[str, ...]) -> Mask:
    return as_mask(pc.is_in(texts, pa.array(wanted, TEXTS)))


def set_null(texts: pa.Array, where: Mask) -> pa.Array:
    return pc.if_else(where, _NOTHING, texts) if where.any() else texts


def remapped(texts: pa.Array, table: ValueTable) -> tuple[pa.Array, Mask]:
    lines = pc.index_in(texts, pa.array([old for old, _ in table], TEXTS))
    listed = lines.is_valid()
    return pc.if_else(listed, pa.array([new for _, new in table], TEXTS).take(lines), texts), as_mask(listed)


def _repaired(raw: str) -> str:
    # A damaged à ends in a no-break space, so that is first tried as part of the text and only then as padding.
    for text in (raw.strip(" \t\r\n"), clean(raw) or ""):
        try:
            return text.translate(_AS_LATIN_1).encode("latin-1").decode()
        except UnicodeError:
            continue
    return raw
