"""What is exported, byte for byte. A change that means to move a byte writes `expected/` again, and shows its diff."""

import pytest

from seshat_engine.maps.schema import map_schema
from tests.golden.exporting import EXPECTED, SET, TABLES, files_of, map_of


@pytest.mark.parametrize("table", [*TABLES, *SET])
def test_a_map_gives_the_expected_files(table, tmp_path):
    folder, made = EXPECTED / table, files_of(table, tmp_path)
    expected = {
        str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()
    }
    assert sorted(made) == sorted(expected)
    for path, text in made.items():
        assert text == expected[path], f"{path} has changed. If that is meant: python -m tests.golden.exporting"


def test_the_maps_use_the_whole_vocabulary():
    used = set()
    for table in (*TABLES, *SET):
        used.update(_words_in(map_of(table)))
    vocabulary = set()
    for part, schema in map_schema()["$defs"].items():
        for key, allowed in schema["properties"].items():
            vocabulary.add((part, key))
            if part != "NumberFormat":
                choices = [word for one in allowed.get("anyOf", [allowed]) for word in one.get("enum", ())]
                vocabulary.update((part, key, word) for word in choices)
    assert vocabulary - used == set()


def _words_in(part):
    name = type(part).__name__
    for attribute, field in type(part).model_fields.items():
        key, value = field.alias or attribute, getattr(part, attribute)
        if attribute in part.model_fields_set:
            yield name, key
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, str):
                yield name, key, one
            elif hasattr(one, "model_fields_set"):
                yield from _words_in(one)
