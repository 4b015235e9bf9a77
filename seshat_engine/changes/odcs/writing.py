"""Writes a source contract as ODCS 3.1."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pydantic.alias_generators import to_camel

from seshat_engine.changes.contracts import ContractField, SourceContract, zone_named
from seshat_engine.changes.form_records import is_blank
from seshat_engine.changes.odcs.relationships import CONTRACT_FILE, stable_id
from seshat_engine.maps.types import SilverType, parse_constant
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.markup.yaml_text import to_yaml

UNVERSIONED = "0.0.0"  # the standard requires a version
UTC_NAMES = ("UTC", "Etc/UTC")

_Plain = dict[str, Any]
_LOGICAL = {"text": "string", "numeric": "number", "timestamptz": "timestamp"}
_LOGICAL |= dict.fromkeys(["smallint", "integer", "bigint"], "integer")


def contract_path(table_id: str) -> str:
    return f"mappings/{table_id}/{CONTRACT_FILE}"


def to_odcs(contract: SourceContract, relationships: Sequence[_Plain] = (), *, is_looked_up: bool = False) -> str:
    """The table and its fields have ids only where a relationship, here or in another contract, can refer to them."""
    terms = contract.terms
    element = {"element": f"{contract.table_id}.{contract.event_field}"} if contract.event_field else {}
    levels: list[_Plain] = [
        {"property": "frequency", "value": without_passwords(terms.cadence)},
        {"property": "latency", "value": terms.freshness_days, "unit": "d", **element},
        {"property": "latency", "value": terms.freshness_hours, "unit": "h", **element},
        {"property": "retention", "value": without_passwords(terms.retention)},
    ]
    others = terms.model_dump(exclude={"cadence", "freshness_days", "freshness_hours", "retention"})
    others |= {"event_field": contract.event_field, "deletion_field": contract.deletion_field}
    table = {"name": contract.table_id, "logicalType": "object", "physicalType": "table"}
    properties = [_property(field, contract.key) for field in contract.fields]
    if relationships or is_looked_up:
        table = {"id": contract.table_id} | table
        properties = [{"id": stable_id(one["name"])} | one for one in properties]
    document = {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": contract.table_id,
        "name": contract.table_id,
        "version": contract.version.strip() or UNVERSIONED,
        "status": contract.status,
        "schema": [table | {"properties": properties} | _filled({"relationships": list(relationships)})],
        "team": None if is_blank(contract.owner) else {"members": [{"username": contract.owner, "role": "owner"}]},
        "slaProperties": [level for level in levels if not is_blank(level["value"])],
        "customProperties": _custom(others),
    }
    return to_yaml(_filled(document))


def _filled(plain: _Plain) -> _Plain:
    return {key: value for key, value in plain.items() if not is_blank(value) and value != {}}


def _custom(plain: _Plain) -> list[_Plain]:
    return [
        {"property": to_camel(name), "value": without_passwords(str(value))} for name, value in _filled(plain).items()
    ]


def _property(field: ContractField, key: list[str]) -> _Plain:
    kind = field.silver_type
    rule = {"type": "library", "metric": "invalidValues", "arguments": {"validValues": field.allowed}, "mustBe": 0}
    return _filled(
        {
            "name": field.name,
            "description": without_passwords(field.description),
            "logicalType": _LOGICAL.get(kind.kind, kind.kind),
            "physicalType": field.type,
            "required": field.required,
            "unique": field.is_unique or None,
            "primaryKey": field.name in key or None,
            "primaryKeyPosition": key.index(field.name) + 1 if field.name in key else None,
            "classification": "restricted" if field.is_personal else None,
            "logicalTypeOptions": _options(field),
            "quality": [rule] if field.allowed else None,
            "customProperties": _custom({"unit": field.unit, "time_zone": field.time_zone}),
        }
    )


def _options(field: ContractField) -> _Plain:
    kind = field.silver_type
    limits = {
        "exclusiveMinimum" if field.excludes_minimum else "minimum": field.minimum,
        "exclusiveMaximum" if field.excludes_maximum else "maximum": field.maximum,
    }
    options: _Plain = {name: _limit(text, field) for name, text in limits.items() if text}
    if kind.kind == "timestamptz":
        options["timezone"] = True
    if kind.kind in ("time", "timestamp", "timestamptz") and zone_named(field.time_zone):
        options["defaultTimezone"] = field.time_zone
    return options


def _limit(text: str, field: ContractField) -> Decimal | str:
    value = parse_constant(text, field.silver_type)
    if isinstance(value, Decimal):
        return value
    # Here a limit with no offset is in UTC. Other readers would take it to be in the field's zone.
    is_zoned = field.type == "timestamptz" and zone_named(field.time_zone) and field.time_zone not in UTC_NAMES
    return str(value) if is_zoned and parse_constant(text, SilverType("timestamp")) else text
