from apps.metrics.models import Value
from apps.metrics.services import values
from seshat_engine.fingerprints import fingerprint
from seshat_engine.metrics.results import MetricFigure, Result
from tests.apps.metrics.reading import from_api, table_metrics

SHAPES = {"2": "35b1fd4db3fbe0cd", "3": "a0ce71da15185817"}


def shape_of(schema, classes):
    """A JSON schema without the names and docstrings of its classes, which no stored result holds."""
    if isinstance(schema, list):
        return [shape_of(one, classes) for one in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return shape_of(classes[schema["$ref"].rpartition("/")[2]], classes)
    is_prose = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    return {key: shape_of(value, classes) for key, value in schema.items() if key not in is_prose}


def test_a_result_of_another_shape_is_stored_under_another_version():
    schema = Result.model_json_schema()
    classes = schema.pop("$defs")
    assert fingerprint(shape_of(schema, classes))[:16] == SHAPES[values._RESULT_VERSION]


def test_a_total_that_the_first_release_took_from_a_stray_row_is_worked_out_again(team, revenue, monkeypatch):
    right, now = from_api(team.dee, revenue.key), values._RESULT_VERSION
    Value.objects.all().delete()
    monkeypatch.setattr(values, "_RESULT_VERSION", "cd83e502b3ac89c90c58cebff85280537bbe71eb2a1a11d1cbc3460531625c28")
    from_api(team.dee, revenue.key)
    metrics = table_metrics()
    result = metrics.numbers()[0].answer.result
    stray = {"total": MetricFigure(value="1.25", rows=1), "left_out": result.periods[-1]}
    Value.objects.update(sealed_result=metrics.data.seal(result.model_copy(update=stray)))
    monkeypatch.setattr(values, "_RESULT_VERSION", now)
    assert from_api(team.dee, revenue.key) == right
