"""How a decision was made. A reviewer must be able to tell a choice from a bulk acceptance."""

from enum import StrEnum


class DecisionMethod(StrEnum):
    CHOSEN = "chosen"
    TOGETHER = "together"
    SHEET = "sheet"
    ANSWER = "answer"
    BULK = "bulk"
    TABLE = "table"
    DEFAULT = "default"
    FILE = "file"
    API = "api"


# Nothing shows that anybody looked at the column itself.
IN_BULK = frozenset(
    {DecisionMethod.BULK, DecisionMethod.TABLE, DecisionMethod.DEFAULT, DecisionMethod.FILE, DecisionMethod.API}
)

_WORDS: dict[str, str] = {
    DecisionMethod.CHOSEN: "chosen individually",
    DecisionMethod.TOGETHER: "changed for several columns at once",
    DecisionMethod.SHEET: "edited in a column sheet",
    DecisionMethod.ANSWER: "set by an answer",
    DecisionMethod.BULK: "accepted in bulk",
    DecisionMethod.TABLE: "accepted in bulk from another table's map",
    DecisionMethod.DEFAULT: "accepted in bulk from a team default",
    DecisionMethod.FILE: "accepted in bulk from an imported map",
    DecisionMethod.API: "sent with a whole map through the API",
}


def describe_method(method: str) -> str:
    """A decision that was stored without a method may have been made in any of these ways."""
    return _WORDS.get(method, "not recorded how")
