"""A set of small tables on which questions are asked, and their maps tried on all rows."""

import csv
from dataclasses import dataclass, field, replace

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.sets.amounts import parse_amount
from seshat_engine.maps.sets.paths import Reach
from seshat_engine.maps.sets.question import MemberTable
from seshat_engine.maps.sets.writing import write_maps
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.relationships.model import ProfiledTable
from seshat_engine.relationships.proof import prove
from tests.seshat_engine.sources import snapshot_of


@dataclass(frozen=True)
class TrialSet:
    profiled: dict
    relationships: list
    maps: dict = field(default_factory=dict)  # those that have been written

    @classmethod
    def of(cls, folder, texts, *edges):
        """`texts` are CSV by table, and an edge is such as `sales.sku > goods.sku`."""
        profiled = {}
        for name, text in texts.items():
            header, *rows = csv.reader(text.strip().splitlines())
            snapshot = snapshot_of(folder, header, rows)
            profiled[name] = ProfiledTable(name, snapshot, profile_snapshot(snapshot))
        ends = [[end.split(".") for end in edge.split(" > ")] for edge in edges]
        proven = [
            prove(profiled[a], ours.split("+"), profiled[b], theirs.split("+")) for (a, ours), (b, theirs) in ends
        ]
        return cls(profiled, proven)

    @property
    def tables(self):
        return {
            name: MemberTable(
                one.profile,
                self.maps.get(name) or recommend_map(one.profile, name),
                frozenset(one.profile.sensitive_columns),
            )
            for name, one in self.profiled.items()
        }

    def reach(self, table):
        return Reach(table, self.tables, self.relationships)

    def question(self, table, formula, date=None, *by, name="Net"):
        """A breakdown is such as `depots.name` or, where there are several ways, `depots.name through to_depot`."""
        reach = self.reach(table)

        def chosen(wanted, among):
            label, _, through = wanted.partition(" through ")
            return next(
                one for one in among if one.label == label and (not through or through in one.path[-1].child.columns)
            )

        breakdowns = [chosen(one, reach.breakdowns) for one in by]
        return reach.ask(name, parse_amount(formula, reach), date and chosen(date, reach.dates), breakdowns)

    def write(self, question, **options):
        """Returns the set with the question's maps, and what was written."""
        fresh = self.profiled.keys() - self.maps.keys()
        written = write_maps(question, self.tables, fresh=fresh, relationships=self.relationships, **options)
        return replace(self, maps=self.maps | written.maps), written

    def with_map(self, name, source_map):
        return replace(self, maps=self.maps | {name: source_map})

    def outcome(self, table):
        others = {name: OtherTable(self.profiled[name].snapshot, one) for name, one in self.maps.items()}
        return dry_run(JoinedRows(self.profiled[table].snapshot, others), self.maps[table])

    def blockers(self):
        return [f"{name}: {one.message}" for name in self.maps for one in self.outcome(name).blockers]

    def dimensions(self, table):
        found = self.maps[table].gold_star.dimensions
        return {one.name.removeprefix("gold."): (one.lookup, one.attributes) for one in found}
