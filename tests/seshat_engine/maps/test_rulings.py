import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.steps import columns, filters, grain, personal
from tests.seshat_engine.maps.tables import choose, deviations

EMAIL = "Customer Email"
KEPT = {"decision": "keep", "rename_to": "mail", "silver_type": "text"}
TEST = {"column": EMAIL, "is": "starts_with", "value": "secret"}


def arriving(shop, entry=(), **parts):
    """A map that comes whole, as through the API."""
    plain = shop.map.to_plain() | parts
    next(column for column in plain["columns"] if column["source_name"] == EMAIL).update(entry)
    return SourceMap.from_plain(plain)


@pytest.mark.parametrize(
    ("entry", "parts", "unmasks"),
    [
        (KEPT, {}, True),
        (KEPT | {"decision": "derive"}, {}, True),
        (KEPT | {"transform": "hmac_sha256"}, {}, False),
        (KEPT | {"transform": "hmac_sha256", "pii": False}, {}, False),
        ({"pii": False, "pii_class": None}, {}, True),
        ({}, {"row_filters": [{"id": "F1", "drop_when": [TEST]}]}, False),
        ({}, {"derived_columns": [{"name": "x", "derived_from": "Item", "when": [TEST]}]}, False),
        ({}, {"derived_columns": [{"name": "x", "derived_from": [EMAIL]}]}, False),
        ({}, {"derived_columns": [{"name": "x", "formula": {"column": EMAIL}}]}, False),
    ],
)
def test_every_use_of_a_sensitive_column_needs_a_ruling(shop, entry, parts, unmasks):
    source_map = arriving(shop, entry, **parts)
    question = shop.questions(source_map)[f"pii:{EMAIL}"]
    assert (question.owner, question.is_ruling, question.settled_by, question.unmasks) == (
        "governance",
        True,
        None,
        unmasks,
    )
    assert "secret" not in repr(question)
    assert f"pii:{EMAIL}" not in shop.questions(choose(question, "drop", source_map))


def test_dropping_it_or_testing_for_blanks_needs_none(shop):
    blank = filters.add_filter(shop.profile, shop.map, [filters.condition(EMAIL, "blank")], "No buyer", masked=[EMAIL])
    assert f"pii:{EMAIL}" not in shop.questions(blank)
    with pytest.raises(InputError, match="only test whether it is blank"):
        filters.add_filter(shop.profile, blank, [filters.condition(EMAIL, "one_of", ["a"])], "Staff", masked=[EMAIL])


def test_a_second_entry_or_an_old_flag_does_not_slip_past(shop):
    plain = shop.map.to_plain()
    plain["columns"].append({"source_name": EMAIL} | KEPT)
    assert shop.questions(SourceMap.from_plain(plain))[f"pii:{EMAIL}"].unmasks
    assert shop.questions(shop.map, sensitive=["Item"])["pii:Item"].text == "Is it right that Item identifies nobody?"


def test_a_ruling_stands_through_other_edits_but_not_another_use(shop):
    def ruling(source_map):
        return shop.questions(source_map)["pii:Customer Ref"].fingerprint

    profile, name = shop.profile, "Customer Ref"
    unrelated = grain.use_surrogate(profile, columns.rename(profile, shop.map, name, "buyer"), True)
    assert ruling(unrelated) == ruling(shop.map)
    others = [
        personal.handle(profile, shop.map, [name], "hash"),
        personal.classify(profile, shop.map, [name], "none"),
        *(filters.add_filter(profile, shop.map, [filters.condition(name, "one_of", [one])], "Test") for one in "AB"),
    ]
    assert len({ruling(source_map) for source_map in [shop.map, *others]}) == 5


def test_a_hash_is_written_as_the_kit_reads_it(shop):
    hashed = personal.handle(shop.profile, shop.map, [EMAIL], "hash")
    column = hashed.column(EMAIL)
    assert (column.decision, column.pii, column.deviation_ref) == ("keep", True, "RC4")
    assert (column.rename_to, shop.blockers(hashed)) == ("customer_email_hash", set())
    assert "RC4" not in deviations(personal.handle(shop.profile, hashed, [EMAIL, "Customer Ref"], "drop"))
