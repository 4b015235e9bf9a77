"""Made-up people. The same number is always the same person."""

import pyarrow.compute as pc

from seshat_engine.samples.cells import Text, code, integers, join, pick
from seshat_engine.samples.rows import Ints

# The two lengths share no factor, so every pairing is used before a name repeats.
_GIVEN = (
    *("Amara", "Ben", "Carmen", "Dev", "Elena", "Farid", "Grace", "Hiro", "Ines", "Jonas", "Keiko", "Liam"),
    *("Mona", "Nikhil", "Olivia", "Pablo", "Rania", "Samuel", "Tara", "Umar", "Vera", "Wen", "Yusuf"),
)
_FAMILY = (
    *("Ashgrell", "Brindlecott", "Corvanne", "Dunmarrow", "Elsworthy", "Farrowmere", "Galdreth", "Hollowick"),
    *("Iverlane", "Jessamore", "Kestrow", "Larkhollow", "Marrowby", "Norrowell", "Ostrevane", "Pellowick"),
    *("Quillmere", "Rooksworth", "Tarnwick", "Vellacourt"),
)
_AREA_CODES = ("202", "206", "212", "303", "312", "404", "415", "503", "512", "617")


def names(people: Ints) -> Text:
    return join(pick(_GIVEN, people % len(_GIVEN)), " ", pick(_FAMILY, people % len(_FAMILY)))


def emails(people: Ints) -> Text:
    return join(pc.ascii_lower(pc.replace_substring(names(people), " ", ".")), integers(people), "@example.com")


def phones(people: Ints) -> Text:
    """North America keeps 555-0100 to 555-0199 for fiction, so numbers repeat after a thousand people."""
    cycle, area = divmod(people, len(_AREA_CODES))
    return join("+1 ", pick(_AREA_CODES, area), code("-555-01", cycle % 100, 2))
