"""A table with its real profile, its first map and a way to try any other."""

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.chain import recommend_map, subjects
from seshat_engine.maps.questions import raise_questions
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.snapshot import new_key, write_snapshot


class Table:
    def __init__(self, source, folder, table_id):
        self.snapshot = write_snapshot(source, folder / "rows.parquet", new_key())
        self.shown = profile_snapshot(self.snapshot)
        self.profile = self.shown.with_values({}, ())
        self.table_id = table_id

    @property
    def map(self):
        return recommend_map(self.profile, self.table_id)

    def run(self, source_map):
        return dry_run(self.snapshot, source_map)

    def blockers(self, source_map):
        return {blocker.code for blocker in self.run(source_map).blockers}

    def questions(self, source_map, sensitive=()):
        return {question.key: question for question in raise_questions(self.profile, source_map, sensitive=sensitive)}

    def subjects(self, source_map):
        return fingerprints(self.profile, source_map)


def fingerprints(profile, source_map):
    return {(subject.step, subject.name): subject.fingerprint for subject in subjects(profile, source_map)}


def reopened(before, after):
    return {key for key in after if before.get(key) != after[key]}


def choose(question, key, source_map):
    return next(option for option in question.options if option.key == key).apply(source_map)


def deviations(source_map):
    return {deviation.id: deviation for deviation in source_map.defaults.deviations}


def with_column(profile, name, **measured):
    plain = profile.to_plain()
    plain["columns"] = [column | measured if column["name"] == name else column for column in plain["columns"]]
    return type(profile).model_validate(plain)
