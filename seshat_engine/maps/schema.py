"""The map's vocabulary as a JSON Schema. `python -m seshat_engine.maps.schema` prints docs/source-map.schema.json.

The models load a wrong map so that the dry run can explain it. The schema is stricter: it also closes the lists of
words and the keys of a rule, so that an editor marks those faults as they are typed.
"""

import json
from typing import Any, get_args

from seshat_engine.maps.document import DEGENERATE, DROPPED, HMAC_SHA256, MEASURE, SourceMap
from seshat_engine.maps.rules import DATE_PARTS, TESTS
from seshat_engine.maps.types import MAX_NAME_BYTES, TypeKind

_VERSION = 1  # raise it only when a valid map becomes invalid or changes its meaning

_TYPE = "|".join(r"numeric\([0-9]{1,2}, ?[0-9]{1,2}\)" if kind == "numeric" else kind for kind in get_args(TypeKind))
_NAME = f"[a-z][a-z0-9_]{{0,{MAX_NAME_BYTES - 1}}}"
_CLOSED = ["Condition", "Remap", "Term", "NumberFormat", "KeepLatest", "Unpivot"]
_CLOSED += ["Split", "Substring", "Concat", "Case", "DateRange", "Allocation", "TableLookup", "AsOf"]
_PATTERNS = {
    ("Column", "rename_to"): _NAME,
    ("Column", "silver_type"): _TYPE,
    ("Column", "missing_policy"): "null|(sentinel|fill):'.+'",
    ("Column", "gold_placement"): f"{MEASURE}|{DEGENERATE}|{DROPPED}|dim:{_NAME}[.]{_NAME}",
    ("Column", "transform"): HMAC_SHA256,
    ("TableLookup", "id"): _NAME,
    ("TableLookup", "table"): _NAME,
    ("DerivedColumn", "name"): _NAME,
    ("DerivedColumn", "type"): _TYPE,
    ("DerivedColumn", "date_part"): "|".join(DATE_PARTS),
}
_WRITTEN = [("Condition", "value"), ("Term", "value"), ("Remap", "from"), ("Remap", "to")]
_WRITTEN += [("Case", "then"), ("DerivedColumn", "otherwise")]
_WRITTEN_LISTS = [
    ("Condition", "values"),
    ("Unpivot", "columns"),
    ("DerivedColumn", "json_path"),
    *((part, name) for part in ("Column", "DerivedColumn") for name in ("null_tokens", "true_values", "false_values")),
]


def map_schema() -> dict[str, Any]:
    schema = SourceMap.model_json_schema(by_alias=True)
    parts = schema["$defs"]
    for name in _CLOSED:
        parts[name]["additionalProperties"] = False
    for (name, key), pattern in _PATTERNS.items():
        parts[name]["properties"][key]["pattern"] = f"^({pattern})$"
    parts["Condition"]["properties"]["is"]["enum"] = list(TESTS)
    # An editor reads a bare 2 or true as a number or a boolean. We read it as the text that was written.
    scalar = {"type": ["string", "number", "boolean", "null"]}
    for name, key in _WRITTEN:
        parts[name]["properties"][key] = scalar
    for name, key in _WRITTEN_LISTS:
        parts[name]["properties"][key]["items"] = scalar
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"urn:seshat-web:source-map:{_VERSION}",
        **schema,
        "title": f"source-map.yaml, version {_VERSION}",
    }


def schema_text() -> str:
    return json.dumps(map_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
