"""A worker's cache between dry runs. It lives in memory only, and evicts the least recently used entries."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, runtime_checkable

from seshat_engine.fingerprints import sha256

_ENTRY_BYTES = 2_000  # a guess at a small result, so that tiny entries are bounded too


class _HasFingerprint(Protocol):
    fingerprint: str


@runtime_checkable
class _ReadsOtherTables(Protocol):
    def others_behind(self, arguments: object) -> object:
        """The fingerprints of the other tables that the rules in these arguments look up."""


_Owner = TypeVar("_Owner", bound=_HasFingerprint)
_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")


class Cache:
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.held_bytes = self.misses = 0
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def cached(
        self, compute: Callable[Concatenate[_Owner, _Arguments], _Result]
    ) -> Callable[Concatenate[_Owner, _Arguments], _Result]:
        """Caches a function whose result depends only on its first argument's rows and the others' repr."""

        @wraps(compute)
        def wrapper(owner: _Owner, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            others = owner.others_behind((arguments, *named.values())) if isinstance(owner, _ReadsOtherTables) else None
            # A digest, because a rule may hold a long remap table that an entry must not keep alive.
            key = sha256(repr((owner.fingerprint, others, compute.__qualname__, arguments, named)))
            cache = _scratch.get() or self
            with cache._lock:
                if entry := cache._entries.get(key):
                    cache._entries.move_to_end(key)
                    return cast("_Result", entry[0])
            result = compute(owner, *arguments, **named)
            cache._store(key, result)
            return result

        return wrapper

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.held_bytes = 0

    def _store(self, key: str, result: object) -> None:
        size = _ENTRY_BYTES + getattr(result, "nbytes", 0)
        with self._lock:
            self.misses += 1
            if size > self.max_bytes or key in self._entries:
                return
            self._entries[key] = (result, size)
            self.held_bytes += size
            while self.held_bytes > self.max_bytes:
                self.held_bytes -= self._entries.popitem(last=False)[1][1]


# Two caches, so that a large table's arrays cannot evict the counts, which save reading it again.
ARRAYS = Cache(600 * 2**20)
COUNTS = Cache(40 * 2**20)

_SCRATCH_BYTES = 150 * 2**20
_scratch: ContextVar[Cache | None] = ContextVar("scratch", default=None)


@contextmanager
def temporary_cache() -> Iterator[None]:
    """Uses a cache that ends with the block, so that a web process holds no decrypted value between requests."""
    token = _scratch.set(Cache(_SCRATCH_BYTES))
    try:
        yield
    finally:
        _scratch.reset(token)


def clear_cache() -> None:
    """Empties both caches."""
    ARRAYS.clear()
    COUNTS.clear()
