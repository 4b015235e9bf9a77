"""The made-up lines, orders, customers and products, taken through the gate."""

from apps.chain.services import maps
from apps.metrics.services.definitions import get_or_define_sum
from apps.workflow.state import state_of
from tests.apps.metrics.reading import replace_data
from tests.apps.saved_steps import once
from tests.apps.team import run_jobs
from tests.seshat_engine.metrics.joined import ROWS, joined_maps


def file_of(table, rows):
    header = [one["source_name"] for one in joined_maps()[table]["columns"]]
    return "\n".join(map(",".join, [header, *rows])).encode()


def sign(team, table, plain):
    plain["meta"]["grain"] = f"one row = one of the {table}"
    maps.replace_map(table, plain, seen_revision=state_of(table).draft.revision.number, actor=team.ana)
    run_jobs()
    team.approve(table)


def joined_sales(team, unmatched="drop"):
    """The metric that adds up the lines' amounts by their order's date. It comes to 1,135."""

    def sign_all(unmatched):
        for table, plain in joined_maps(unmatched).items():
            rows = [row for row in ROWS[table] if unmatched == "drop" or row[0] != "f"]
            team.upload(file_of(table, rows), table)
            sign(team, table, plain)

    once(sign_all, unmatched)
    return get_or_define_sum("lines", "amount", "sold_on", name="Sales", actor=team.ana)


def give_rows(team, table, rows):
    replace_data(team, table, file_of(table, rows))
