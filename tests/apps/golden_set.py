"""The golden set, taken through the app: `lines` looks up `products` and `purchases`, which looks up `rates`."""

from apps.chain.services.maps import replace_map
from tests.apps.saved_steps import once
from tests.golden.exporting import MAPS, SET, map_of


def map_and_approve(team):
    for table in SET:
        team.upload((MAPS / f"{table}.csv").read_bytes(), table)
        replace_map(table, map_of(table).to_plain(), seen_revision=1, actor=team.ana)
        team.prepare(table)
    team.approve_together("lines")


def approve_golden_set(team):
    once(map_and_approve, team)


def revise(team, table, change):
    team.edit(table, change)
    team.approve(table)
