"""Reuses one table's decisions on another. Rulings on personal data never carry over."""

from seshat_engine.maps.reuse.applying_defaults import apply_default
from seshat_engine.maps.reuse.matching import ReuseResult
from seshat_engine.maps.reuse.team_defaults import extract_default
from seshat_engine.maps.reuse.whole_map import adopt_import, start_from

__all__ = ["ReuseResult", "adopt_import", "apply_default", "extract_default", "start_from"]
