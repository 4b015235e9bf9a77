"""What a dashboard shows. A card names a metric by its id, and has no place for a formula."""

from typing import Literal
from uuid import uuid4

from pydantic import Field

from seshat_engine.fingerprints import fingerprint
from seshat_engine.metrics.periods import Period
from seshat_engine.record import Record

Kind = Literal["figure", "trend", "breakdown"]
KINDS: dict[Kind, str] = {"figure": "Headline figure", "trend": "Trend", "breakdown": "Breakdown"}

MOST_CARDS, LONGEST_NAME, LONGEST_DESCRIPTION = 16, 80, 1000


class Card(Record):
    id: str = Field(default_factory=lambda: str(uuid4()))
    kind: Kind
    metric: str
    by: str = ""  # a breakdown's column

    def title(self, metric_name: str) -> str:
        endings = {"figure": "", "trend": " over time", "breakdown": f" by {self.by.replace('_', ' ')}"}
        return metric_name + endings[self.kind]

    def repeats(self, other: "Card") -> bool:
        return (self.kind, self.metric, self.by) == (other.kind, other.metric, other.by)


class Layout(Record):
    name: str
    description: str = ""
    period: Period = "month"
    cards: list[Card] = []  # figures, then trends, then breakdowns

    def __str__(self) -> str:
        return self.name

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.to_plain())

    @property
    def metric_ids(self) -> list[str]:
        return list(dict.fromkeys(card.metric for card in self.cards))

    def with_cards(self, cards: list[Card]) -> "Layout":
        return self.model_copy(update={"cards": sorted(cards, key=lambda card: list(KINDS).index(card.kind))})
