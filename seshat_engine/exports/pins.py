"""Judges a signed map's pins against what a repository holds of the tables that it looks up."""

import json
from collections.abc import Iterator
from itertools import groupby

from seshat_engine.bundle import Bundle, Pin, SealedBundle
from seshat_engine.fingerprints import canonical_json
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.reliance import Reliance
from seshat_engine.maps.renaming import renamed_map


def sealed_from(bundle_file: str) -> SealedBundle:
    """The bundle in a `bundle.json`. Raises `ValueError` if that is not JSON."""
    return SealedBundle(text=canonical_json(json.loads(bundle_file)))


def holds(pin: Pin, theirs: SealedBundle) -> bool:
    """Whether their map has the rules that were relied on. Its digest, and its source's names, may be later ones."""
    reliance = Reliance(columns=tuple(pin.columns), dimensions=tuple(pin.dimensions))
    return any(reliance.fingerprint(one) == pin.relied_on for one in _under_each_name(theirs.open()))


def _under_each_name(bundle: Bundle) -> Iterator[SourceMap]:
    """The map, and then the same map with the source names of each earlier submission."""
    yield (source_map := SourceMap.from_stored(bundle.map))
    for _, renames in groupby(reversed(bundle.renames), lambda one: one.revision):
        yield (source_map := renamed_map(source_map, {one.new: one.old for one in renames}))
