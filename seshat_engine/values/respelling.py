"""What a column's text may be freed of before anything else reads it: other digits, and a spreadsheet's wrapping."""

import string

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.values.texts import WHITESPACE

# Arabic, Persian, nine scripts of India, Thai, Lao, Tibetan, Myanmar, Khmer, Mongolian and full-width.
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xD67, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0x1810, 0xFF10)
OTHER_DIGIT = f"[{''.join(f'{chr(zero)}-{chr(zero + 9)}' for zero in _ZEROS)}]"
ARABIC_MARKS = "\u066b\u066c"  # decimal and thousands
_DIRECTION_MARKS = "\u200e\u200f\u061c"  # unseen, around a sign or the parts of a date
# For SQL's `translate`, which drops what has no counterpart.
OTHER_CHARACTERS = (
    "".join(chr(zero + digit) for zero in _ZEROS for digit in range(10))
    + f"{ARABIC_MARKS}\u060c\u066a．，＋－／：（）％\u3000{_DIRECTION_MARKS}"
)
PLAIN_CHARACTERS = string.digits * len(_ZEROS) + ".,,%.,+-/:()% "
_TO_PLAIN = str.maketrans(OTHER_CHARACTERS[: len(PLAIN_CHARACTERS)], PLAIN_CHARACTERS, _DIRECTION_MARKS)

# ="00123", or an apostrophe before a sign or a number. The one in 't Hooft or '90s belongs to the text.
WRAPPED, UNWRAPPED = r"""^(?:="([^"]*)"|'([-+=@][^\n]*|[0-9][-0-9 .,:/]*))$""", r"\1\2"


def with_plain_digits(texts: pa.Array) -> pa.Array:
    """Also trims, since a direction mark may have hidden a space."""
    has_others = pc.match_substring_regex(texts, f"[{OTHER_CHARACTERS}]").fill_null(False)
    plain = pa.array([text.translate(_TO_PLAIN) for text in texts.filter(has_others).to_pylist()], texts.type)
    return pc.utf8_trim(pc.replace_with_mask(texts, has_others, plain), WHITESPACE)


def unwrapped(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(pc.replace_substring_regex(texts, WRAPPED, UNWRAPPED), WHITESPACE)
