"""Judges a signed map's pins against what a repository holds of the tables that it looks up."""

import json

from seshat_engine.bundle import Pin, SealedBundle
from seshat_engine.fingerprints import canonical_json
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.reliance import Reliance


def sealed_from(bundle_file: str) -> SealedBundle:
    """The bundle in a `bundle.json`. Raises `ValueError` if that is not JSON."""
    return SealedBundle(text=canonical_json(json.loads(bundle_file)))


def holds(pin: Pin, theirs: SealedBundle) -> bool:
    """Whether their map has the rules that were relied on. Its digest may be a later one."""
    reliance = Reliance(columns=tuple(pin.columns), dimensions=tuple(pin.dimensions))
    return reliance.fingerprint(SourceMap.from_stored(theirs.open().map)) == pin.relied_on
