"""How many examples a property gets: few by default, and many under `manage.py test --lengthy`."""

from hypothesis import HealthCheck, Phase, settings

# For properties whose examples are real work. Shrinking one would take minutes, and it is printed all the same.
SLOW = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}


def is_lengthy_run():
    return settings.get_current_profile_name() == "many"


def examples(*, few, many, **options):
    return settings(max_examples=many if is_lengthy_run() else few, **options)
