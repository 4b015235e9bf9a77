"""Source contracts in the Open Data Contract Standard, version 3."""

import re
from decimal import Decimal
from typing import Any

import yaml
from pydantic import ValidationError

from seshat_engine.changes.contracts import ContractField, ContractTerms, SourceContract
from seshat_engine.changes.form_records import is_blank
from seshat_engine.errors import InputError
from seshat_engine.maps import limits
from seshat_engine.maps.types import parse_type
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.markup.yaml_text import list_at, mapping_at, to_yaml

_Plain = dict[str, Any]
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # every scalar stays text, so version 1.10 is not 1.1
_UNVERSIONED = "0.0.0"  # the standard requires a version
_LOGICAL = {"text": "string", "numeric": "number", "timestamptz": "timestamp"}
_LOGICAL |= dict.fromkeys(["smallint", "integer", "bigint"], "integer")
_SILVER = {"number": "numeric(38,9)", "integer": "bigint"} | {k: k for k in ("boolean", "date", "time", "timestamp")}
_DAYS = {"d": 1, "day": 1, "days": 1, "h": 1 / 24, "hour": 1 / 24, "hours": 1 / 24}


def contract_files(contract: SourceContract) -> dict[str, str]:
    return {f"mappings/{contract.table_id}/contract.odcs.yaml": to_odcs(contract)}


def to_odcs(contract: SourceContract) -> str:
    terms = contract.terms
    levels: list[_Plain] = [
        {"property": "frequency", "value": without_passwords(terms.cadence)},
        {"property": "latency", "value": terms.freshness_days, "unit": "d"},
        {"property": "retention", "value": without_passwords(terms.retention)},
    ]
    others = terms.model_dump(exclude={"cadence", "freshness_days", "retention"})
    others |= {"event_field": contract.event_field, "deletion_field": contract.deletion_field}
    table = {"name": contract.table_id, "logicalType": "object", "physicalType": "table"}
    document = {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": contract.table_id,
        "name": contract.table_id,
        "version": contract.version.strip() or _UNVERSIONED,
        "status": contract.status,
        "schema": [table | {"properties": [_property(field, contract.key) for field in contract.fields]}],
        "team": None if is_blank(contract.owner) else {"members": [{"username": contract.owner, "role": "owner"}]},
        "slaProperties": [level for level in levels if not is_blank(level["value"])],
        "customProperties": _custom(others),
    }
    return to_yaml(_filled(document))


def from_odcs(text: str, table_id: str) -> SourceContract:
    """Of several tables, the one named `table_id` is read. What this product cannot test is left out."""
    document = _document(text)
    tables = _entries(document, "schema")
    named = [table for table in tables if table_id in (table.get("name"), table.get("physicalName"))]
    if not named and len(tables) != 1:
        raise InputError(f"The contract must describe one table, or one named {table_id}.")
    properties = _entries((named or tables)[0], "properties")
    if not properties or not all(_text(one, "name") for one in properties):
        raise InputError("The contract's table needs properties, each with a name.")
    key = [one for one in properties if _is_true(one, "primaryKey")]
    key.sort(key=lambda one: _text(one, "primaryKeyPosition").zfill(9))
    custom, version = _read_custom(document), _text(document, "version")
    try:
        return SourceContract(
            table_id=table_id,
            owner=_owner(document),
            version="" if version == _UNVERSIONED else version,
            key=[one["name"] for one in key],
            event_field=custom.get("event_field", ""),
            deletion_field=custom.get("deletion_field", ""),
            fields=[_field(one) for one in properties],
            terms=ContractTerms.model_validate(custom | _levels(document)),
        )
    except ValidationError as error:
        raise _refusal("The contract", error) from None


def _filled(plain: _Plain) -> _Plain:
    return {key: value for key, value in plain.items() if not is_blank(value) and value != {}}


def _custom(plain: _Plain) -> list[_Plain]:
    return [
        {"property": re.sub("_(.)", lambda found: found[1].upper(), name), "value": without_passwords(str(value))}
        for name, value in _filled(plain).items()
    ]


def _property(field: ContractField, key: list[str]) -> _Plain:
    kind = field.silver_type
    limits_ = _filled({"minimum": field.minimum, "maximum": field.maximum})
    rule = {"type": "library", "metric": "invalidValues", "arguments": {"validValues": field.allowed}, "mustBe": 0}
    return _filled(
        {
            "name": field.name,
            "description": without_passwords(field.description),
            "logicalType": _LOGICAL.get(kind.kind, kind.kind),
            "physicalType": field.type,
            "required": field.required,
            "primaryKey": field.name in key or None,
            "primaryKeyPosition": key.index(field.name) + 1 if field.name in key else None,
            "classification": "restricted" if field.is_personal else None,
            "logicalTypeOptions": {name: _number(text) if kind.is_number else text for name, text in limits_.items()},
            "quality": [rule] if field.allowed else None,
            "customProperties": _custom({"unit": field.unit, "time_zone": field.time_zone}),
        }
    )


def _number(text: str) -> int | float:
    number = Decimal(text)
    return int(number) if number == int(number) else float(number)


def _document(text: str) -> _Plain:
    if len(text) > limits.MAX_CHARACTERS:
        raise InputError("The contract is too large. Import one table at a time.")
    try:
        _require_small(text)
        document = yaml.load(text, _Loader)
        limits.require_storable(document)
    except InputError:
        raise InputError(
            "The contract is too large or too deep, counting each alias in full, or holds a NUL character."
        ) from None
    except (yaml.YAMLError, ValueError):
        raise InputError("The contract is not valid YAML. Check it with `datacontract lint`.") from None
    if not isinstance(document, dict) or document.get("kind") != "DataContract":
        raise InputError("This is not an ODCS contract: it lacks `kind: DataContract`.")
    if not _text(document, "apiVersion").startswith("v3."):
        raise InputError("Only version 3 of ODCS can be read. Its apiVersion starts with v3.")
    return document


def _require_small(text: str) -> None:
    """Checks size and depth before the document is loaded, since the loader recurses without a limit."""
    depth = 0
    for count, event in enumerate(yaml.parse(text, _Loader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if count > limits.MAX_VALUES or depth > limits.MAX_DEPTH:
            raise InputError(limits.TOO_LARGE)


def _text(plain: _Plain, key: str) -> str:
    return found if isinstance(found := plain.get(key), str) else ""


def _is_true(plain: _Plain, key: str) -> bool:
    return _text(plain, key).lower() == "true"


def _entries(plain: _Plain, key: str) -> list[_Plain]:
    return [one for one in list_at(plain, key) if isinstance(one, dict)]


def _read_custom(plain: _Plain) -> dict[str, str]:
    entries = _entries(plain, "customProperties")
    return {re.sub("([A-Z])", r"_\1", _text(one, "property")).lower(): _text(one, "value") for one in entries}


def _owner(document: _Plain) -> str:
    members = _entries(document, "team") or _entries(mapping_at(document, "team"), "members")  # 3.0, then 3.1
    return next((_text(one, "username") for one in members if "owner" in _text(one, "role").lower()), "")


def _levels(document: _Plain) -> _Plain:
    found: _Plain = {}
    for level in _entries(document, "slaProperties"):
        name, value, unit = (_text(level, key) for key in ("property", "value", "unit"))
        if name in ("frequency", "retention"):
            found["cadence" if name == "frequency" else name] = f"{value} {unit}".strip()
        elif name == "latency" and re.fullmatch("[0-9]{1,6}", value) and unit in _DAYS:
            found["freshness_days"] = round(int(value) * _DAYS[unit])
    return found


def _field(plain: _Plain) -> ContractField:
    physical = re.sub("^(decimal|number)", "numeric", _text(plain, "physicalType").lower())
    kind = parse_type(physical) or _SILVER.get(_text(plain, "logicalType"), "text")
    options, custom = mapping_at(plain, "logicalTypeOptions"), _read_custom(plain)
    # 3.1 keeps the values under `arguments`, 3.0 on the rule itself.
    holders = [holder for rule in _entries(plain, "quality") for holder in (rule, mapping_at(rule, "arguments"))]
    try:
        return ContractField(
            name=plain["name"],
            type=str(kind),
            required=_is_true(plain, "required"),
            description=_text(plain, "description"),
            unit=custom.get("unit", ""),
            time_zone=custom.get("time_zone", ""),
            minimum=_text(options, "minimum"),
            maximum=_text(options, "maximum"),
            allowed=[value for holder in holders for value in list_at(holder, "validValues")],
            is_personal=_text(plain, "classification").lower() in ("restricted", "pii", "personal"),
        )
    except ValidationError as error:
        raise _refusal(f"The property {plain['name']!r}", error) from None


def _refusal(subject: str, error: ValidationError) -> InputError:
    problem = error.errors()[0]
    where = "".join(f"{part}: " for part in problem["loc"][:1])
    return InputError(f"{subject} cannot be used. {where}{problem['msg'].removeprefix('Value error, ')}.")
