from seshat_engine.readers.catalog import declared_keys


def test_a_role_that_may_only_select_sees_each_declared_key_once(warehouse):
    warehouse.sql(
        """create schema keyed; create schema keyed_other; set search_path = keyed;
        create table keyed_other.staff (id int primary key);
        create table staff (id int primary key, boss int references staff, twin int references keyed_other.staff);
        alter table staff add foreign key (boss) references staff not valid;
        create table "Örders" (shop int, no int, primary key (shop, no)) partition by list (shop);
        create table first_shop partition of "Örders" for values in (1);
        create table lines (gone int, no int, "at shop" int,
            foreign key (no, "at shop") references "Örders" (no, shop)) partition by list (no);
        create table first_lines partition of lines for values in (1);
        grant usage on schema keyed to reader; grant select on all tables in schema keyed to reader"""
    )
    try:
        found = [tuple(dict(key).values()) for key in declared_keys(warehouse.dsn(), "keyed")]
    finally:
        warehouse.sql("drop schema keyed, keyed_other cascade")
    assert found == [("lines", ["no", "at shop"], "Örders", ["no", "shop"]), ("staff", ["boss"], "staff", ["id"])]
