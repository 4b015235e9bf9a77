-- A table's columns and their types, as a hash.
CREATE OR REPLACE FUNCTION pg_temp.shape_of(name text) RETURNS text LANGUAGE sql AS $$
    SELECT md5(string_agg(concat_ws(' ', attname, atttypid, atttypmod), ',' ORDER BY attnum)) FROM pg_attribute
    WHERE attrelid = to_regclass(name) AND attnum > 0 AND NOT attisdropped
$$;

-- Changes when a table is made again, altered or refilled, since a refill writes its comment.
CREATE OR REPLACE FUNCTION pg_temp.version_of(name text) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(' ', objoid, xmin, ctid, pg_temp.shape_of(name)) FROM pg_description
    WHERE (classoid, objoid, objsubid) = ('pg_class'::regclass, to_regclass(name), 0)
$$;

-- Whether a table is as the last run of these drafts left it.
CREATE OR REPLACE FUNCTION pg_temp.is_untouched(name text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_temp.builds JOIN pg_temp.this_build USING (drafts)
        WHERE builds.target = name AND builds.version = pg_temp.version_of(name));
END $$;

-- Starts on one table, and decides whether it must be built in full. `state` begins the names of the four tables
-- in which one run tells the next what it has built. `inputs` is anything else that the table's rows depend on.
CREATE OR REPLACE PROCEDURE pg_temp.open_build(name text, state text, drafts text, made_from text ARRAY, inputs text = '')
LANGUAGE plpgsql AS $$
DECLARE
    part record;
    last record;
    row_count bigint;
    is_behind boolean;
BEGIN
    FOR part IN VALUES
        ('builds', 'target text PRIMARY KEY, built_at timestamptz, why_full text, rows_read bigint, row_count bigint,
            drafts text, inputs text, version text'),
        ('rows', 'batch bigint, row_hash bigint, group_hash bigint, match_hashes bigint ARRAY'),
        ('others', 'place integer, key_hash bigint, row_hash bigint'),
        ('pending', 'target text, hash bigint, is_held boolean')
    LOOP
        IF to_regclass(state || part.column1) IS NULL THEN  -- with no policy, only the owner sees its rows
            EXECUTE format('CREATE TABLE %1$s (%2$s); ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY',
                state || part.column1, part.column2);
            EXECUTE format('DELETE FROM %sbuilds', state);
        END IF;
    END LOOP;
    EXECUTE format('CREATE TEMPORARY VIEW builds AS TABLE %1$sbuilds; CREATE TEMPORARY VIEW known_rows AS TABLE %1$srows;
        CREATE TEMPORARY VIEW known_others AS TABLE %1$sothers; CREATE TEMPORARY VIEW pending AS TABLE %1$spending', state);
    CREATE TEMPORARY TABLE this_build AS
        SELECT name AS target, drafts, md5(inputs) AS inputs, state, NULL::text AS why_full, false AS is_behind;
    CREATE TEMPORARY TABLE changed_keys (place integer, key_hash bigint);
    IF to_regclass(name) IS NOT NULL THEN
        EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', name);
        EXECUTE format('SELECT count(*) FROM %s', name) INTO row_count;
    END IF;
    SELECT * INTO last FROM pg_temp.builds WHERE target = name;
    is_behind := EXISTS (SELECT FROM unnest(made_from) AS other
        WHERE NOT pg_temp.is_untouched(other) OR EXISTS (SELECT FROM pg_temp.pending WHERE target = other));
    EXECUTE 'UPDATE pg_temp.this_build SET is_behind = $1, why_full = $2' USING is_behind, CASE
        WHEN current_setting('seshat.full_build', true) = 'on' THEN 'that was asked for'
        WHEN last.target IS NULL THEN 'this is its first run'
        WHEN last.drafts <> drafts THEN 'the drafts have changed'
        WHEN last.inputs <> md5(inputs) THEN 'the source''s columns or the hashing key have changed'
        WHEN last.version IS NULL OR is_behind THEN 'a table that it is made from was built in full, or is behind'
        WHEN NOT pg_temp.is_untouched(name) OR last.row_count <> row_count THEN 'something else has built or changed it'
    END;
END $$;

-- Records a table's build for the next run, and says how it went.
CREATE OR REPLACE PROCEDURE pg_temp.close_build() LANGUAGE plpgsql AS $$
DECLARE
    build record;
    row_count bigint;
    rows_read bigint := (SELECT count(*) FROM pg_temp.chosen_rows);
BEGIN
    SELECT * INTO build FROM pg_temp.this_build;
    EXECUTE format('SELECT count(*) FROM %s', build.target) INTO row_count;
    DELETE FROM pg_temp.pending WHERE target = build.target;
    DELETE FROM pg_temp.builds WHERE target = build.target;
    INSERT INTO pg_temp.builds VALUES (build.target, now(), build.why_full, rows_read, row_count, build.drafts, build.inputs,
        CASE WHEN NOT build.is_behind THEN pg_temp.version_of(build.target) END);
    RAISE INFO '% was %. Rows read: %.', build.target,
        coalesce('built in full, because ' || build.why_full, 'brought up to date'), rows_read;
    EXECUTE format('DROP %s pg_temp.chosen_rows',
        (SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END FROM pg_class WHERE oid = to_regclass('pg_temp.chosen_rows')));
    DROP VIEW pg_temp.builds, pg_temp.known_rows, pg_temp.known_others, pg_temp.pending;
    DROP TABLE IF EXISTS pg_temp.this_build, pg_temp.changed_keys, pg_temp.scope, pg_temp.old_rows;
END $$;
