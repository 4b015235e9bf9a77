-- Copies to old_rows the rows of the table that new_rows stands for: those whose hash `scope` has as held.
CREATE OR REPLACE PROCEDURE pg_temp.find_old_rows(hash text) LANGUAGE plpgsql SET enable_mergejoin = off AS $$
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) THEN
        EXECUTE format('CREATE TEMPORARY TABLE old_rows AS SELECT * FROM %s
            WHERE %s IN (SELECT scope.hash FROM pg_temp.scope WHERE scope.is_held)',
            (SELECT target FROM pg_temp.this_build), hash);
        ANALYZE pg_temp.old_rows;
    END IF;
END $$;

-- Stops if a new row has the key of a row that stays. That can happen where the key does not say a row's group.
CREATE OR REPLACE PROCEDURE pg_temp.check_other_groups(key text ARRAY) LANGUAGE plpgsql AS $$
DECLARE
    name text := (SELECT target FROM pg_temp.this_build WHERE why_full IS NULL);
    is_taken boolean;
BEGIN
    IF name IS NOT NULL THEN
        EXECUTE format('SELECT count(*) > 0 FROM (SELECT %1$s FROM pg_temp.new_rows EXCEPT SELECT %1$s FROM pg_temp.old_rows)
            AS due JOIN %2$s USING (%1$s)', pg_temp.listed(key, '%I'), name) INTO is_taken;
        IF is_taken THEN
            RAISE unique_violation USING MESSAGE = format('The key of %s repeats.', name);
        END IF;
    END IF;
END $$;

-- Numbers all rows in `sorting`, as a full build would. A row whose number changes joins old_rows and new_rows.
CREATE OR REPLACE PROCEDURE pg_temp.renumber(numbers text ARRAY, key text ARRAY, sorting text) LANGUAGE plpgsql AS $$
DECLARE
    name text := (SELECT target FROM pg_temp.this_build WHERE why_full IS NULL);
    columns text := pg_temp.listed(ARRAY(SELECT attname::text FROM pg_attribute
        WHERE attrelid = to_regclass('pg_temp.new_rows') AND attnum > 0), '%I');
    same_key text := pg_temp.listed(key, 'one.%I = other.%1$I', ' AND ');
    moving text := format('FROM %s AS one WHERE EXISTS (SELECT FROM pg_temp.moves AS other WHERE %s AND _was IS NOT NULL)',
        name, same_key);
BEGIN
    IF name IS NULL THEN
        RETURN;
    ELSIF EXISTS (TABLE pg_temp.old_rows) OR EXISTS (TABLE pg_temp.new_rows) THEN
        EXECUTE format('CREATE TEMPORARY TABLE moves AS SELECT * FROM (
                SELECT *, row_number() OVER (ORDER BY %1$s) AS _due FROM (
                    SELECT %2$s, %3$I AS _was FROM %4$s AS one WHERE NOT EXISTS (SELECT FROM pg_temp.old_rows AS other WHERE %5$s)
                    UNION ALL SELECT %2$s, NULL FROM pg_temp.new_rows
                ) AS all_rows
            ) AS numbered WHERE _was IS DISTINCT FROM _due', sorting, pg_temp.listed(key, '%I'), numbers[1], name, same_key);
        ANALYZE pg_temp.moves;
        EXECUTE format('INSERT INTO pg_temp.old_rows SELECT * %s', moving);
        EXECUTE format('INSERT INTO pg_temp.new_rows (%1$s) SELECT %1$s %2$s', columns, moving);
        EXECUTE format('UPDATE pg_temp.new_rows AS one SET %s FROM pg_temp.moves AS other WHERE %s',
            pg_temp.listed(numbers, '%I = _due'), same_key);
        DROP TABLE pg_temp.moves;
        ANALYZE pg_temp.old_rows;
    END IF;
END $$;

-- Notes the members of a dimension that silver's changes can affect: each that loses a row, and each that gains one
-- with other values than it has. `day` is the column by which it takes the latest values, if it does.
CREATE OR REPLACE PROCEDURE pg_temp.note_members(dimension text, key text ARRAY, others text ARRAY, day text ARRAY)
LANGUAGE plpgsql SET enable_mergejoin = off AS $$
DECLARE
    columns text := pg_temp.listed(ARRAY(SELECT DISTINCT unnest(key || others || day)), '%I');
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) AND pg_temp.is_untouched(dimension) THEN
        EXECUTE format('INSERT INTO pg_temp.pending SELECT DISTINCT %1$L, hash_record_extended(ROW(%3$s), 0), true FROM (
                (SELECT %2$s FROM pg_temp.old_rows EXCEPT ALL SELECT %2$s FROM pg_temp.new_rows)
                UNION ALL
                SELECT * FROM (SELECT %2$s FROM pg_temp.new_rows EXCEPT ALL SELECT %2$s FROM pg_temp.old_rows) AS due
                WHERE NOT EXISTS (SELECT FROM %1$s AS was WHERE was.%4$I = due.%4$I AND %5$s)
            ) AS changed WHERE %4$I IS NOT NULL', dimension, columns, pg_temp.listed(key, '%I'), key[1], concat_ws(' AND ',
            pg_temp.listed(key, 'was.%I IS NOT DISTINCT FROM due.%1$I', ' AND '),
            CASE WHEN cardinality(key) > 1 THEN format('hash_record_extended(ROW(%s), 0) = hash_record_extended(ROW(%s), 0)',
                pg_temp.listed(key, 'was.%I'), pg_temp.listed(key, 'due.%I')) END,
            pg_temp.listed(others, '(due.%I IS NULL OR was.%1$I = due.%1$I)', ' AND ')));
    END IF;
END $$;

-- Notes for the fact the keys of the rows that silver works out again.
CREATE OR REPLACE PROCEDURE pg_temp.note_facts(fact text, hash text) LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) THEN
        EXECUTE format('INSERT INTO pg_temp.pending SELECT %1$L, %2$s, true FROM pg_temp.old_rows
            UNION ALL SELECT %1$L, %2$s, false FROM pg_temp.new_rows', fact, hash);
    END IF;
END $$;

-- Notes for the fact the keys of the rows whose member has come into a shared dimension, or has left it.
CREATE OR REPLACE PROCEDURE pg_temp.note_shared_members(at integer, silver regclass, key_hash text, hash text)
LANGUAGE plpgsql SET enable_mergejoin = off AS $$
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) AND EXISTS (SELECT FROM pg_temp.changed_keys WHERE place = at) THEN
        EXECUTE format('INSERT INTO pg_temp.pending SELECT DISTINCT %L, %s, true FROM %s
            WHERE %s IN (SELECT changed.key_hash FROM pg_temp.changed_keys AS changed WHERE changed.place = %s)',
            (SELECT target FROM pg_temp.this_build), hash, silver, key_hash, at);
    END IF;
END $$;

-- Makes chosen_rows of the rows of silver whose hash is noted for this table, or of all for a full build.
CREATE OR REPLACE PROCEDURE pg_temp.choose_silver_rows(silver regclass, hash text)
LANGUAGE plpgsql SET enable_mergejoin = off AS $$
BEGIN
    IF (SELECT why_full IS NULL FROM pg_temp.this_build) THEN
        CREATE TEMPORARY TABLE scope AS
            SELECT DISTINCT pending.hash, is_held FROM pg_temp.pending JOIN pg_temp.this_build USING (target);
        ANALYZE pg_temp.scope;
        EXECUTE format('CREATE TEMPORARY TABLE chosen_rows AS SELECT * FROM %s
            WHERE %s IN (SELECT scope.hash FROM pg_temp.scope)', silver, hash);
        ANALYZE pg_temp.chosen_rows;
    ELSE
        EXECUTE format('CREATE TEMPORARY VIEW chosen_rows AS TABLE %s', silver);
    END IF;
END $$;

-- As refill, but new_rows takes the place of old_rows only, unless the table is being built in full.
CREATE OR REPLACE PROCEDURE pg_temp.patch(target regclass, origin text, key text ARRAY, required text ARRAY = '{}')
LANGUAGE plpgsql AS $$
DECLARE
    is_referenced boolean := EXISTS (SELECT FROM pg_constraint WHERE confrelid = target);
    -- A dimension's new rows always have the unknown member, whatever the scope.
    is_replaced text := format('(%s) IN (SELECT %s FROM pg_temp.old_rows UNION ALL SELECT %2$s FROM pg_temp.new_rows)',
        pg_temp.listed(key, 'was.%I'), pg_temp.listed(key, '%I'));
    keys_to_add text := '';
    is_empty boolean;
    step text;
BEGIN
    IF (SELECT why_full IS NOT NULL FROM pg_temp.this_build) THEN
        CALL pg_temp.refill(target, origin, key, required);
        RETURN;
    END IF;
    IF EXISTS (TABLE pg_temp.new_rows) THEN
        CALL pg_temp.check_new_rows(target, key, required);
    END IF;
    EXECUTE format('CREATE TEMPORARY VIEW replaced_rows AS SELECT * FROM %s AS was WHERE %s', target, is_replaced);
    IF is_referenced THEN
        CALL pg_temp.release_gone_rows(target, format('%s AND NOT EXISTS (SELECT FROM pg_temp.new_rows AS due WHERE %s)',
            is_replaced, pg_temp.listed(key, 'due.%I = was.%1$I', ' AND ')), keys_to_add);
    END IF;
    CALL pg_temp.merge_rows('pg_temp.replaced_rows', key, false, is_referenced);
    DROP VIEW pg_temp.replaced_rows;
    DROP TABLE pg_temp.new_rows;
    EXECUTE keys_to_add;
    EXECUTE format('SELECT EXISTS (TABLE pg_temp.old_rows) AND NOT EXISTS (TABLE %s)', target) INTO is_empty;
    IF is_empty THEN
        RAISE EXCEPTION 'Nothing was changed, because % would be left with no rows.', target
            USING HINT = 'Check that its source was loaded. To empty it on purpose, TRUNCATE it first.';
    END IF;
    FOR step IN SELECT conname FROM pg_constraint
        WHERE conrelid = target AND NOT convalidated AND pg_temp.is_built_by_a_map(confrelid)
    LOOP
        EXECUTE format('ALTER TABLE %s VALIDATE CONSTRAINT %I', target, step);
    END LOOP;
END $$;
