from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    is_current: bool = False
    count: int = 0
    note: str = ""
    mark: str = ""  # done, asks or blocked
