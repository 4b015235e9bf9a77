"""A question that a map raises, and the options that answer it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.model import RepeatedAmount

Owner = Literal["analyst", "governance", "data_owner"]


@dataclass(frozen=True)
class Option:
    """An answer that changes the map, which the owner can choose instead of confirming it.

    `apply` makes its label true of any map that offers it, so it also removes the rules that say otherwise.
    """

    key: str
    label: str
    apply: Callable[[SourceMap], SourceMap] = field(compare=False, repr=False)
    keeps_values_of: str = ""  # it gives every row its own value of this column, so it shows what the map replaces


@dataclass(frozen=True)
class RaisedQuestion:
    """A question that the profile or the map raises. Its text may be exported, so it holds no value from a row."""

    key: str  # stable while the question is about the same thing, such as `pii:Customer ID`
    kind: str
    owner: Owner
    step: int
    text: str
    why: str
    default: str
    default_source: str  # such as RC4
    current: str  # what the map says now, which is what confirming agrees to
    fingerprint: str  # an answer stands while this and what `concerns` returns stay the same
    column: str | None = None
    options: tuple[Option, ...] = ()
    settled_by: tuple[int, str] | None = None  # step and name of the decision that also answers this question
    is_ruling: bool = False  # on personal data: no editor of the map may answer
    unmasks: bool = False  # confirming lets everyone see `column`'s values
    repeated: RepeatedAmount | None = None  # the amount whose two totals are measured beside it
    # The rules that it is about, read from any map; see `concerns.py`.
    concerns: Callable[[SourceMap], object] = field(default=lambda source_map: None, compare=False, repr=False)
    # Makes a later map say `current` again; see `restoring.py`. Needed unless the options always lead back to it.
    restore: Callable[[SourceMap], SourceMap] | None = field(default=None, compare=False, repr=False)
    # `current` for a map that does not raise it, or "" if its subject is gone. Needed if such maps can differ on it.
    describe: Callable[[SourceMap], str] | None = field(default=None, compare=False, repr=False)

    def subject_in(self, source_map: SourceMap) -> str:
        """What an answer is given on. `source_map` is the map that raised it."""
        return fingerprint([self.fingerprint, self.concerns(source_map)])
