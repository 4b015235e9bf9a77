"""The words for each doubt about how a column is written, shared by the profile, step 4 and the question."""

from typing import NamedTuple

from seshat_engine.profile.model import Doubt


class DoubtWords(NamedTuple):
    fact: str  # follows the column's name
    risk: str
    question: str  # with {} for the name


DOUBTS: dict[Doubt, DoubtWords] = {
    "currency": DoubtWords(
        "holds more than one currency symbol or code",
        "A sum of different currencies means nothing. If they differ, filter to one or convert at the source.",
        "Are all amounts in {} in one currency?",
    ),
    "sign": DoubtWords(
        "marks amounts as credit (CR) or debit (DR)",
        "Which of the two is negative depends on whose books these are.",
        "Which is negative in {}, CR or DR?",
    ),
    "century": DoubtWords(
        "writes years with two digits",
        "Systems disagree on the century: 58 is 1958 to one and 2058 to another.",
        "Which years does {} mean?",
    ),
    "zone": DoubtWords(
        "names a time zone by letters that several zones use",
        "The zones are hours apart, so a row may land on another day.",
        "Which time zone does {} mean?",
    ),
}
