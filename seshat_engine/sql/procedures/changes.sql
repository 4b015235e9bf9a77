-- Notes which keys of another table have other rows than at the last run.
CREATE OR REPLACE PROCEDURE pg_temp.compare_other(at integer, other regclass, key_hash text, columns text)
LANGUAGE plpgsql SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET enable_sort = off AS $$
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE differing AS SELECT key_hash, row_hash, sum(now) AS copies FROM (
            SELECT %s AS key_hash, hashtextextended(ROW(%s)::text COLLATE ucs_basic, 0) AS row_hash, 1 AS now FROM %s
            UNION ALL SELECT key_hash, row_hash, 0 FROM pg_temp.known_others WHERE place = %s
        ) AS both_times GROUP BY 1, 2 HAVING sum(now) <> sum(1 - now)', key_hash, columns, other, at);
    ANALYZE pg_temp.differing;
    DELETE FROM pg_temp.known_others AS was USING pg_temp.differing
        WHERE (was.place, was.key_hash, was.row_hash) = (at, differing.key_hash, differing.row_hash);
    INSERT INTO pg_temp.known_others
        SELECT at, differing.key_hash, row_hash FROM pg_temp.differing, generate_series(1, copies);
    INSERT INTO pg_temp.changed_keys SELECT DISTINCT at, differing.key_hash FROM pg_temp.differing;
    DROP TABLE pg_temp.differing;
    ANALYZE pg_temp.changed_keys;
END $$;

-- Makes the view hashed_source, and an empty chosen_rows. Columns are hashed as text, since the hashes of numbers
-- leave out a sign. Their hashes are joined and hashed again, or a sum over rows could miss a swap between two.
CREATE OR REPLACE PROCEDURE pg_temp.open_source(source regclass, batch text) LANGUAGE plpgsql AS $$
DECLARE
    columns text[] := ARRAY(SELECT attname FROM pg_attribute
        WHERE attrelid = source AND attnum > 0 AND NOT attisdropped AND has_column_privilege(source, attnum, 'SELECT')
        ORDER BY attnum);
    joined text := (
        SELECT string_agg(format('coalesce(hashtextextended(%I::text COLLATE ucs_basic, %s), 0)', name, seed), ' # ')
        FROM unnest(columns) WITH ORDINALITY AS one (name, seed));
BEGIN
    EXECUTE format('CREATE TEMPORARY VIEW hashed_source AS SELECT %s,
            hashtextextended(coalesce(%s, '''') COLLATE ucs_basic, 0) AS _seshat_batch,
            hashtextextended((%s)::text, 0) AS _seshat_hash
        FROM %s', pg_temp.listed(columns, '%I'), batch, joined, source);
    CREATE TEMPORARY TABLE chosen_rows (LIKE pg_temp.hashed_source);
END $$;

-- Copies to chosen_rows the rows of the source that a table of batches and hashes lists.
CREATE OR REPLACE PROCEDURE pg_temp.fetch_rows(list regclass) LANGUAGE plpgsql AS $$
DECLARE
    batches bigint[];
BEGIN
    EXECUTE format('ANALYZE %s', list);
    EXECUTE format('SELECT array_agg(DISTINCT batch) FROM %s', list) INTO batches;
    EXECUTE format('INSERT INTO pg_temp.chosen_rows SELECT * FROM pg_temp.hashed_source
        WHERE $1 IS NOT NULL AND _seshat_batch = ANY ($1) AND _seshat_hash IN (SELECT row_hash FROM %s)', list) USING batches;
    ANALYZE pg_temp.chosen_rows (_seshat_hash);
END $$;

-- Copies each new batch to chosen_rows. Lists in changed_rows what came into another batch or left it, and what
-- matches a changed row of another table.
CREATE OR REPLACE PROCEDURE pg_temp.find_changed_rows() LANGUAGE plpgsql AS $$
DECLARE
    new_batches bigint[];
    batches bigint[];
    at integer;
BEGIN
    CREATE TEMPORARY TABLE changed_batches AS SELECT batch, was.count IS NULL AS is_new
        FROM (SELECT _seshat_batch AS batch, count(*), sum(_seshat_hash) FROM pg_temp.hashed_source GROUP BY 1) AS now
        FULL JOIN (SELECT batch, count(*), sum(row_hash) FROM pg_temp.known_rows GROUP BY 1) AS was USING (batch)
        WHERE (now.count, now.sum) IS DISTINCT FROM (was.count, was.sum);
    SELECT array_agg(batch) FILTER (WHERE is_new), array_agg(batch) FILTER (WHERE NOT is_new)
    INTO new_batches, batches FROM pg_temp.changed_batches;
    DROP TABLE pg_temp.changed_batches;
    EXECUTE 'INSERT INTO pg_temp.chosen_rows SELECT * FROM pg_temp.hashed_source
        WHERE $1 IS NOT NULL AND _seshat_batch = ANY ($1)' USING new_batches;
    EXECUTE 'CREATE TEMPORARY TABLE changed_rows AS SELECT batch, row_hash FROM (
            SELECT _seshat_batch AS batch, _seshat_hash AS row_hash, 1 AS sign FROM pg_temp.hashed_source
            WHERE _seshat_batch = ANY ($1)
            UNION ALL SELECT batch, row_hash, -1 FROM pg_temp.known_rows WHERE batch = ANY ($1)
        ) AS both_times WHERE $1 IS NOT NULL GROUP BY 1, 2 HAVING sum(sign) <> 0' USING batches;
    FOR at IN SELECT DISTINCT place FROM pg_temp.changed_keys LOOP
        INSERT INTO pg_temp.changed_rows SELECT batch, row_hash FROM pg_temp.known_rows
            WHERE match_hashes[at] IN (SELECT key_hash FROM pg_temp.changed_keys WHERE place = at);
    END LOOP;
END $$;

-- Fills chosen_rows with all the source's rows of each group in which one has changed, and `scope` with those groups.
-- A group is held if it had rows before. The view vw_hashes gives the group and the matches of each row in chosen_rows.
CREATE OR REPLACE PROCEDURE pg_temp.choose_source_rows()
LANGUAGE plpgsql SET enable_sort = off SET enable_mergejoin = off AS $$
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) THEN
        CALL pg_temp.find_changed_rows();
        CALL pg_temp.fetch_rows('pg_temp.changed_rows');
        CREATE TEMPORARY TABLE new_hashes AS TABLE pg_temp.vw_hashes;
        CREATE TEMPORARY TABLE scope AS WITH gone AS (
            DELETE FROM pg_temp.known_rows WHERE row_hash IN (SELECT row_hash FROM pg_temp.changed_rows) RETURNING group_hash
        ) SELECT group_hash AS hash, true AS is_held FROM gone UNION SELECT group_hash, false FROM pg_temp.new_hashes;
        ANALYZE pg_temp.scope;
        CREATE TEMPORARY TABLE same_groups AS
            SELECT batch, row_hash, group_hash FROM pg_temp.known_rows WHERE group_hash IN (SELECT hash FROM pg_temp.scope);
        INSERT INTO pg_temp.scope SELECT DISTINCT group_hash, true FROM pg_temp.same_groups;
        ANALYZE pg_temp.scope;
        INSERT INTO pg_temp.known_rows TABLE pg_temp.new_hashes;
        CALL pg_temp.fetch_rows('pg_temp.same_groups');
        -- Each statement sees the source anew, so it may have lost a row, or gained a copy of one, since the first.
        IF EXISTS (
            SELECT FROM (
                SELECT _seshat_hash AS row_hash, 1 AS sign FROM pg_temp.chosen_rows
                UNION ALL SELECT row_hash, -1 FROM pg_temp.same_groups UNION ALL SELECT row_hash, -1 FROM pg_temp.new_hashes
            ) AS both_times GROUP BY row_hash HAVING sum(sign) <> 0
        ) THEN
            UPDATE pg_temp.this_build SET why_full = 'the source changed while it was read';
        END IF;
        DROP TABLE pg_temp.changed_rows, pg_temp.new_hashes, pg_temp.same_groups;
    END IF;
    IF (SELECT why_full IS NOT NULL FROM pg_temp.this_build) THEN
        EXECUTE (SELECT format('TRUNCATE pg_temp.chosen_rows, %1$srows, %1$spending', state) FROM pg_temp.this_build);
        INSERT INTO pg_temp.chosen_rows TABLE pg_temp.hashed_source;
        ANALYZE pg_temp.chosen_rows;
        INSERT INTO pg_temp.known_rows TABLE pg_temp.vw_hashes;
        EXECUTE (SELECT format('ANALYZE %srows', state) FROM pg_temp.this_build);
        UPDATE pg_temp.builds SET version = NULL;
    END IF;
    DROP VIEW pg_temp.vw_hashes, pg_temp.hashed_source;
END $$;
