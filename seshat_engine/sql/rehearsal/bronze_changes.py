"""Changes the sandbox's bronze table for a scenario. Every value that it writes is one that some row already has."""

from collections.abc import Iterator, Sequence

from seshat_engine.maps import rules
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import ident, idents
from seshat_engine.sql.rehearsal.sandbox import Sandbox
from seshat_engine.sql.silver import silver_parts

Rows = list[str]  # each by the hash of its content, so that exact copies share their fate

_ROWS, _GONE = "pg_temp.scenario_rows", "pg_temp.scenario_gone"
_MOST_ROWS, _LARGEST_BATCH, _DONORS = 1_000, 10_000, 100
_MOST_SINGLE_COLUMNS = 3
_ORDINARY = "is_kept AND NOT is_rare"


class BronzeChanges:
    """Picks rows by what they do to the built tables, changes them, and can undo that."""

    def __init__(self, db: Sandbox, blueprint: Blueprint) -> None:
        self._session, self._blueprint = db.session, blueprint
        self._bronze = SqlDialect().table(blueprint.bronze)
        unpivoted = blueprint.source_map.unpivot.columns if blueprint.source_map.unpivot else ()
        staying = [one.name for one in blueprint.profile.columns if one.readable and one.name not in unpivoted]
        self._content = f"md5(ROW({self._columns(staying, 'source')})::text)"
        self._members = [one.key for table, one in blueprint.dimensions.items() if not table.is_shared]
        self._written: list[str] = []  # where the rows are that `undo` takes out
        self._survey()
        [(kept,)] = self._session.execute(f"SELECT count(*) FROM {_ROWS} WHERE is_kept")
        self._few = min(max(kept // 100, min(kept // 5, 5), 1), _MOST_ROWS)
        self._mark_rare_members(min(kept // (2 * len(self._members) or 1), _LARGEST_BATCH))  # half of the rows stay

    def late_rows(self) -> Iterator[Rows]:
        """The oldest rows, those of the rarest members and some that a filter drops. Then single rows."""
        is_dated = self._blueprint.plan.fact_date is not None
        order = "moment" if is_dated else "place"
        is_old = f"is_kept AND {order} < (SELECT max({order}) FROM {_ROWS} WHERE is_kept)"
        if oldest := self._pick(is_old, f"{order}, content"):
            yield [*oldest, *self._of_rare_members(), *self._pick("NOT is_kept")]
            yield from ([one] for one in self._pick(is_old, limit=2))

    def last_batch(self) -> Rows:
        """The last rows of the source, and those that were loaded with the last one that reaches silver."""
        last = f"(SELECT batch FROM {_ROWS} WHERE is_kept ORDER BY place DESC LIMIT 1)"
        return self._pick(f"batch = {last}", "place DESC", _LARGEST_BATCH) + self._pick("true", "place DESC")

    def updates(self) -> Iterator[tuple[Rows, list[str]]]:
        """Rows, and the columns to change in them: all outside the key, then the amounts, then one at a time."""
        blueprint, plan = self._blueprint, self._blueprint.plan
        read = self._origins([one.rule for one in plan.columns])
        fixed = self._identifying
        for one in plan.dimensions:  # a member that the key names would get several values
            if not one.remedy and self._identifying & _sources([column.rule for column in one.key]):
                fixed |= _sources([column.rule for column in (*one.key, *one.others)])
        free = [name for name in read if name not in fixed]
        amounts = self._origins([one.rule for one in plan.columns if one.is_measure])
        singles = [name for name in free or read if name not in amounts][:_MOST_SINGLE_COLUMNS]
        order = blueprint.options.incremental_by
        with_order = list(dict.fromkeys([*free, order])) if free and order not in fixed else free
        ways = [with_order, [name for name in amounts if name in free] or amounts, *([name] for name in singles)]
        for columns in dict.fromkeys(map(tuple, filter(None, ways))):
            yield self._pick(_ORDINARY), list(columns)

    def deletes(self) -> Iterator[tuple[Rows, Rows]]:
        """Rows to delete, and others to mark as a row is marked that a filter drops."""
        newest = [*self._pick("is_kept", "moment DESC NULLS LAST, place DESC"), *self._of_rare_members()]
        yield newest, [one for one in self._pick("is_kept", "content DESC") if one not in newest]
        yield from (([one], []) for one in self._pick("is_kept", limit=2))

    def remove(self, rows: Rows) -> int:
        gone = f"DELETE FROM {self._bronze} AS source WHERE {self._content} = ANY (%s) RETURNING source.*"
        return self._session.execute(f"WITH gone AS ({gone}) INSERT INTO {_GONE} TABLE gone", [rows]).rowcount

    def land_again(self, rows: Rows) -> int:
        copies = f"SELECT * FROM {self._bronze} AS source WHERE {self._content} = ANY (%s)"
        return self._write(f"INSERT INTO {self._bronze} {copies}", rows)

    def overwrite(self, rows: Rows, columns: Sequence[str], *, like_dropped: bool = False) -> int:
        """Gives each row the values that another one has in these columns, if they differ from its own."""
        donors = self._pick("NOT is_kept" if like_dropped else _ORDINARY, "md5(content)", _DONORS)
        if not (rows and columns and donors):
            return 0
        ours, theirs = self._columns(columns, "source"), self._columns(columns, "donor")
        pool = f"WITH donors AS MATERIALIZED (SELECT {ours} FROM {self._bronze} AS source "
        pool += f"WHERE {self._content} = ANY (%s))"
        others = f"FROM donors AS donor WHERE ROW({theirs})::text <> ROW({ours})::text"
        is_changed = f"CASE WHEN {self._content} = ANY (%s) THEN EXISTS (SELECT {others}) END"
        kept = f"{pool} INSERT INTO {_GONE} SELECT * FROM {self._bronze} AS source WHERE {is_changed}"
        self._session.execute(kept, [donors, rows])
        one = f"SELECT {theirs} {others} ORDER BY md5(ROW({theirs}, {self._content})::text) LIMIT 1"
        update = f"UPDATE {self._bronze} AS source SET ({self._columns(columns)}) = ({one}) WHERE {is_changed}"
        return self._write(f"{pool} {update}", donors, rows)

    def mark_as_dropped(self, rows: Rows) -> int:
        tests = [test for _, one in self._blueprint.plan.filters if one for test in one.conditions]
        columns = [name for name in self._origins(tests) if name not in self._identifying]
        return self.overwrite(rows, columns, like_dropped=True)

    def undo(self) -> None:
        self._session.execute(f"DELETE FROM {self._bronze} WHERE ctid = ANY (%s::tid[])", [self._written])
        self._session.execute(f"INSERT INTO {self._bronze} TABLE {_GONE}; TRUNCATE {_GONE}")
        self._written = []

    def keep(self) -> None:
        """Lets the changes stand. The rows that they altered are not picked again."""
        altered = f"SELECT {self._content} FROM {_GONE} AS source"
        self._session.execute(f"DELETE FROM {_ROWS} WHERE content IN ({altered}); TRUNCATE {_GONE}")
        self._written = []

    def _survey(self) -> None:
        """Notes of each row whether it reaches silver, and there its date and its member of each dimension."""
        blueprint, dialect = self._blueprint, SqlDialect()
        parts, dated = silver_parts(blueprint, dialect), blueprint.plan.fact_date
        wanted = {one.name for one in (dated, *(column for key in self._members for column in key)) if one}
        cleaned = [f"{self._content} AS _content", *(f"{parts.columns[name]} AS {ident(name)}" for name in wanted)]
        facts = [f"min({ident(dated.name) if dated else 'NULL::date'}) AS moment"]
        for place, key in enumerate(self._members):
            facts.append(f"min(md5(ROW({idents(column.name for column in key)})::text)) AS member_{place}")
        order = self._columns([blueprint.options.incremental_by], "source")
        survey = f"""
            CREATE TABLE {_ROWS} AS
            SELECT *, kept.content IS NOT NULL AS is_kept, false AS is_rare FROM (
                SELECT {self._content} AS content, max(ctid) AS place, min(md5(ROW({order})::text)) AS batch
                FROM {self._bronze} AS source GROUP BY 1
            ) AS landed LEFT JOIN (
                SELECT _content AS content, {", ".join(facts)}
                FROM (SELECT {", ".join(cleaned)}\nFROM {parts.relations}\nWHERE {parts.is_kept}) AS cleaned GROUP BY 1
            ) AS kept USING (content)"""
        for statement in (*dialect.definitions, survey, f"CREATE TABLE {_GONE} (LIKE {self._bronze})"):
            self._session.execute(statement)

    def _pick(self, test: str, order: str = "content", limit: int | None = None) -> Rows:
        query = f"SELECT content FROM {_ROWS} WHERE {test} ORDER BY {order} LIMIT {limit or self._few}"
        return [content for (content,) in self._session.execute(query)]

    def _mark_rare_members(self, most_rows: int) -> None:
        """All the rows of one member of each dimension come late and are deleted, so that the dimension changes too."""
        for member in (f"member_{place}" for place in range(len(self._members))):
            small = f"SELECT {member} FROM {_ROWS} WHERE is_kept GROUP BY 1 HAVING count(*) <= {most_rows}"
            rarest = f"{small} ORDER BY count(*), 1 LIMIT 1"
            self._session.execute(f"UPDATE {_ROWS} SET is_rare = true WHERE {member} = ({rarest})")

    def _of_rare_members(self) -> Rows:
        return [content for (content,) in self._session.execute(f"SELECT content FROM {_ROWS} WHERE is_rare")]

    def _write(self, statement: str, *arguments: Rows) -> int:
        places = [place for (place,) in self._session.execute(f"{statement} RETURNING ctid::text", arguments)]
        self._written += places
        return len(places)

    @property
    def _identifying(self) -> set[str]:
        """The source columns that say which row, or which version of it, this is."""
        plan = self._blueprint.plan
        latest = [one for _, one in plan.filters if isinstance(one, rules.Superseded)]
        parts = [*(one.rule for one in plan.key or ()), *latest]
        return _sources(parts)

    def _origins(self, parts: Sequence[rules.PlannedRule]) -> list[str]:
        read = set(self._blueprint.origins(_sources(parts)))
        return [name for name in self._blueprint.landed if name in read]

    def _columns(self, sources: Sequence[str], table: str = "") -> str:
        return idents((self._blueprint.landed[name] for name in sources), table)


def _sources(planned: Sequence[rules.PlannedRule]) -> set[str]:
    """With those that are only tested for blanks, or matched on."""
    return {part.source for one in planned for part in one.walk() if isinstance(part, rules.Text)}
