-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
{# Deploys a table as the migrations do, in one transaction. dbt's own way drops the table, and every view on it. #}
{% materialization in_place, adapter='postgres' %}
    {% call statement('procedures') %}{{ deploy_procedures() }}{% endcall %}
    {% if env_var('SESHAT_HASH_KEY', '') %}
        {# As a parameter, which dbt does not log. #}
        {% do adapter.add_query("SET LOCAL seshat.hash_key = %s", bindings=[env_var('SESHAT_HASH_KEY')]) %}
    {% endif %}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        CREATE TEMPORARY TABLE IF NOT EXISTS new_rows AS
        {{ sql }}
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{% macro deploy_procedures() %}
-- Each name in the pattern, joined.
CREATE OR REPLACE FUNCTION pg_temp.listed(names text ARRAY, pattern text, separator text DEFAULT ', ') RETURNS text
LANGUAGE sql AS $$
    SELECT string_agg(format(pattern, name), separator) FROM unnest(names) AS name
$$;

CREATE OR REPLACE FUNCTION pg_temp.is_built_by_a_map(relation oid) RETURNS boolean LANGUAGE sql AS $$
    SELECT starts_with(obj_description(relation, 'pg_class'), 'Built by Seshat Web from the map ') IS TRUE
$$;

-- Stops, and names what uses these columns. Indexes and constraints follow a column to another type by themselves.
CREATE OR REPLACE PROCEDURE pg_temp.refuse_if_used(target regclass, columns smallint ARRAY, fate text)
LANGUAGE plpgsql AS $$
DECLARE
    uses text := (
        SELECT string_agg(DISTINCT format('%s is used by %s %s', attname, what.type, what.identity), '; ')
        FROM pg_depend AS used
        JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
        LEFT JOIN pg_rewrite AS reader ON (classid, objid, rulename) = (reader.tableoid, reader.oid, '_RETURN')
        LEFT JOIN pg_constraint AS rule ON (classid, objid) = (rule.tableoid, rule.oid),
        pg_identify_object(CASE WHEN ev_class IS NULL THEN classid ELSE refclassid END,
            coalesce(ev_class, objid), objsubid) AS what
        WHERE refobjid = target AND refobjsubid = ANY (columns) AND what.type <> 'sequence' AND CASE fate
            WHEN 'go' THEN rule.oid IS NULL OR contype NOT IN ('p', 'n')
            ELSE rule.oid IS NULL AND deptype = 'n'
        END);
BEGIN
    IF uses IS NOT NULL THEN
        RAISE EXCEPTION 'Nothing was changed, because a column of % must %: %.', target, fate, uses
            USING HINT = 'Change or drop what uses it, then deploy again.';
    END IF;
END $$;

-- Runs an ALTER TABLE that changes the type of some columns. PostgreSQL refuses while a view reads one of them, so
-- each such view is dropped, outermost first, and made again with its owner, options, grants and comments.
CREATE OR REPLACE PROCEDURE pg_temp.alter_under_views(target regclass, retyped smallint ARRAY, alteration text)
LANGUAGE plpgsql AS $$
DECLARE
    reader record;
    other text;
BEGIN
    WITH RECURSIVE reads AS (
        SELECT refobjid, refobjsubid, ev_class FROM pg_depend
        JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    ), readers AS (
        SELECT ev_class FROM reads WHERE refobjid = target AND refobjsubid = ANY (retyped)
        UNION SELECT reads.ev_class FROM reads JOIN readers ON refobjid = readers.ev_class
    )
    SELECT name, relowner::regrole AS owner, pg_get_viewdef(v.oid) AS query,
        'WITH (' || array_to_string(reloptions, ', ') || ')' AS options,
        (SELECT string_agg(format('GRANT %s %s ON %s TO %s %s;', privilege_type, part, name,
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), ' ')
            FROM (SELECT '', coalesce(relacl, acldefault('r', relowner))
                UNION ALL SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = v.oid
            ) AS lists (part, acl), aclexplode(acl)) AS grants,
        (SELECT string_agg(format('COMMENT ON %s IS %L;',
                coalesce('COLUMN ' || name || '.' || quote_ident(attname), 'VIEW ' || name), description), ' ')
            FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
            WHERE (classoid, objoid) = (v.tableoid, v.oid)) AS comments
    INTO reader
    FROM pg_class AS v, format('%s.%I', relnamespace::regnamespace, relname) AS name
    WHERE v.oid IN (TABLE readers) AND relkind = 'v' AND pg_has_role(relowner, 'USAGE') AND NOT EXISTS (
        SELECT FROM pg_depend WHERE refobjid IN (v.oid, v.reltype) AND deptype <> 'i'
            AND objid <> (SELECT oid FROM pg_rewrite WHERE (ev_class, rulename) = (v.oid, '_RETURN')))
    LIMIT 1;
    IF NOT FOUND THEN
        CALL pg_temp.refuse_if_used(target, retyped, 'get another type');
        EXECUTE alteration;
        RETURN;
    END IF;
    EXECUTE format('DROP VIEW %s', reader.name);
    CALL pg_temp.alter_under_views(target, retyped, alteration);
    BEGIN
        EXECUTE format('CREATE VIEW %s %s AS %s', reader.name, reader.options, reader.query);
    EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception THEN
        RAISE EXCEPTION 'Nothing was changed, because view % cannot be made again on the new types of %: %.',
            reader.name, target, SQLERRM USING HINT = 'Drop the view, deploy again, and then make it anew.';
    END;
    EXECUTE format('ALTER VIEW %s OWNER TO %s', reader.name, reader.owner);
    -- Default privileges may have opened the new view to roles that the old one was closed to.
    FOR other IN SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = reader.name::regclass
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', reader.name, other);
    END LOOP;
    EXECUTE concat(reader.grants, reader.comments);
END $$;

-- Gives a table this key, and the columns of new_rows. Any other column is someone's own, and stays, if it is generated,
-- has a default, or was added since this approval was deployed.
CREATE OR REPLACE PROCEDURE pg_temp.reshape(target regclass, key text ARRAY, is_revised boolean, is_referenced boolean)
LANGUAGE plpgsql AS $$
DECLARE
    leaving smallint[];
    retyped smallint[];
    changes text[];
    old_key record;
BEGIN
    SELECT array_agg(was.attnum) FILTER (WHERE due.attnum IS NULL),
        array_agg(was.attnum) FILTER (WHERE was.attnum IS NOT NULL AND due.attnum IS NOT NULL),
        array_agg(format(CASE
            WHEN was.attnum IS NULL THEN 'ADD %I %s'
            WHEN due.attnum IS NULL THEN 'DROP %I'
            WHEN was.attnotnull THEN 'ALTER %I TYPE %s USING %1$I::text::%2$s'
            ELSE 'ALTER %I TYPE %s USING NULL'
        END, attname, format_type(due.atttypid, due.atttypmod)) ORDER BY due.attnum)
    INTO leaving, retyped, changes
    FROM (SELECT * FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped) AS was
    FULL JOIN (SELECT * FROM pg_attribute WHERE attrelid = to_regclass('pg_temp.new_rows') AND attnum > 0) AS due
        USING (attname)
    WHERE CASE
        WHEN was.attnum IS NULL THEN true
        WHEN due.attnum IS NULL THEN is_revised AND NOT was.atthasdef AND was.attidentity = ''
        ELSE was.atttypid <> due.atttypid OR was.atttypmod NOT IN (-1, due.atttypmod)
    END;
    CALL pg_temp.refuse_if_used(target, leaving, 'go');

    SELECT min(conname::text) AS name, coalesce(array_agg(attname::text ORDER BY place), '{}') AS columns INTO old_key
    FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS part (number, place), pg_attribute
    WHERE (conrelid, contype, attrelid, attnum) = (target, 'p', target, number);
    IF NOT is_referenced AND (changes IS NOT NULL OR old_key.columns <> key) THEN
        EXECUTE format('TRUNCATE %s', target);
    END IF;
    IF old_key.columns <> key AND old_key.name IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', target, old_key.name);
        EXECUTE format('ALTER TABLE %s %s', target,
            (SELECT string_agg(format('ALTER %I DROP NOT NULL', name), ', ') FROM unnest(old_key.columns) AS name));
    END IF;
    IF changes IS NOT NULL THEN
        CALL pg_temp.alter_under_views(target, retyped,
            format('ALTER TABLE %s %s', target, array_to_string(changes, ', ')));
    END IF;
    IF old_key.columns <> key AND key <> '{}' THEN
        EXECUTE format('ALTER TABLE %s ADD PRIMARY KEY (%s)', target, pg_temp.listed(key, '%I'));
    END IF;
END $$;

-- Stops if new_rows repeats a key or lacks a required value, or if its table has rows that are not ours to replace.
CREATE OR REPLACE PROCEDURE pg_temp.check_new_rows(target regclass, key text ARRAY, required text ARRAY)
LANGUAGE plpgsql AS $$
DECLARE
    name text;
    is_broken boolean;
BEGIN
    FOREACH name IN ARRAY key || required LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM pg_temp.new_rows WHERE %I IS NULL)', name) INTO is_broken;
        IF is_broken THEN
            RAISE not_null_violation USING MESSAGE = format('%s is required in %s, and a row has none.', name, target);
        END IF;
    END LOOP;
    IF key <> '{}' THEN
        EXECUTE format('ANALYZE pg_temp.new_rows (%s)', pg_temp.listed(key, '%I'));
        EXECUTE format('SELECT count(*) > 0 FROM (SELECT FROM pg_temp.new_rows GROUP BY %s HAVING count(*) > 1) AS repeats',
            pg_temp.listed(key, '%I')) INTO is_broken;
        IF is_broken THEN
            RAISE unique_violation USING MESSAGE = format('The key of %s repeats.', target);
        END IF;
    END IF;
    EXECUTE format('SELECT NOT EXISTS (TABLE pg_temp.new_rows) AND EXISTS (TABLE %s)', target) INTO is_broken;
    IF is_broken THEN
        RAISE EXCEPTION 'Nothing was changed, because % would be left with no rows.', target
            USING HINT = 'Check that its source was loaded. To empty it on purpose, TRUNCATE it first.';
    END IF;
    SELECT inhrelid::regclass INTO name FROM pg_inherits JOIN pg_class ON oid = inhparent WHERE oid = target AND relkind = 'r';
    IF FOUND THEN
        RAISE EXCEPTION 'Nothing was changed, because % inherits from %, and would lose its rows.', name, target;
    END IF;
END $$;

-- Looks at the foreign keys that point at a row which must go. That of a fact which a map builds is dropped, to be
-- added again NOT VALID until the fact is refilled. Anyone else's stops the build, so that no ON DELETE costs them a row.
CREATE OR REPLACE PROCEDURE pg_temp.release_gone_rows(target regclass, is_gone text, INOUT keys_to_add text)
LANGUAGE plpgsql AS $$
DECLARE
    link record;
    is_used boolean;
BEGIN
    FOR link IN
        SELECT conname AS name, conrelid::regclass AS source, confdeltype IN ('a', 'r') AS stops_by_itself,
            has_table_privilege(conrelid, 'SELECT') AND NOT row_security_active(conrelid) AS is_readable,
            pg_temp.is_built_by_a_map(conrelid) AND pg_has_role(relowner, 'USAGE') AS is_refilled_later,
            replace(pg_get_constraintdef(rule.oid), ' NOT VALID', '') AS definition,
            obj_description(rule.oid, 'pg_constraint') AS description,
            (SELECT string_agg(format('other.%I = was.%I', here.attname, there.attname), ' AND ')
                FROM unnest(conkey, confkey) AS pair (own, other)
                JOIN pg_attribute AS here ON (here.attrelid, here.attnum) = (conrelid, own)
                JOIN pg_attribute AS there ON (there.attrelid, there.attnum) = (confrelid, other)) AS points_at
        FROM pg_constraint AS rule JOIN pg_class ON pg_class.oid = conrelid WHERE confrelid = target
    LOOP
        IF link.is_readable THEN
            EXECUTE format('SELECT EXISTS (SELECT FROM %s AS other, %s AS was WHERE %s AND %s)',
                link.source, target, link.points_at, is_gone) INTO is_used;
        ELSE  -- it may be, for all that this role can see
            EXECUTE format('SELECT EXISTS (SELECT FROM %s AS was WHERE %s)', target, is_gone) INTO is_used;
        END IF;
        IF is_used AND link.is_refilled_later THEN
            EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', link.source, link.name);
            keys_to_add := keys_to_add || format(
                'ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s NOT VALID; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L;',
                link.source, link.name, link.definition, link.description);
        ELSIF is_used AND (link.is_readable OR NOT link.stops_by_itself) THEN
            RAISE EXCEPTION 'Nothing was changed, because a row of % must go that % %, by foreign key %.',
                target, link.source, CASE WHEN link.is_readable THEN 'points at' ELSE 'may point at' END, link.name
                USING HINT = 'Remove those rows or that key, or let this role read all of that table. Then deploy again.';
        END IF;
    END LOOP;
END $$;

-- Deletes, updates and inserts until a table holds what new_rows holds.
CREATE OR REPLACE PROCEDURE pg_temp.merge_rows(target regclass, key text ARRAY, is_revised boolean, is_referenced boolean)
LANGUAGE plpgsql AS $$
DECLARE
    columns text[] := ARRAY(SELECT attname FROM pg_attribute
        WHERE attrelid = to_regclass('pg_temp.new_rows') AND attnum > 0 ORDER BY attnum);
    -- Tests on a row of the table, `was`, and a row of new_rows, `due`.
    same_key text := pg_temp.listed(key, 'due.%I = was.%1$I', ' AND ');
    same_values text := format('ROW(%s)::record *= ROW(%s)::record',
        pg_temp.listed(columns, 'due.%I'), pg_temp.listed(columns, 'was.%I'));
    is_gone text := format('NOT EXISTS (SELECT FROM pg_temp.new_rows AS due WHERE %s)', same_key);
    keys_to_add text := '';
    assignments text;
BEGIN
    IF key = '{}' THEN
        EXECUTE format('TRUNCATE %s', target);
    ELSIF is_referenced THEN  -- rows are updated only here, since that can trip a unique index halfway
        CALL pg_temp.release_gone_rows(target, is_gone, keys_to_add);
        EXECUTE format('DELETE FROM %s AS was WHERE %s', target, is_gone);
        SELECT string_agg(format(CASE WHEN attname = ANY (columns) THEN '%I = due.%1$I' ELSE '%I = DEFAULT' END, attname), ', ')
        INTO assignments FROM pg_attribute WHERE attrelid = target AND attnum > 0 AND NOT attisdropped AND attidentity = ''
            AND (is_revised OR attname = ANY (columns));
        EXECUTE format('UPDATE %s AS was SET %s FROM pg_temp.new_rows AS due WHERE %s AND (%L OR NOT %s)',
            target, assignments, same_key, is_revised, same_values);
        EXECUTE keys_to_add;
    ELSIF is_revised THEN
        EXECUTE format('DELETE FROM %s', target);
    ELSE
        EXECUTE format('DELETE FROM %s AS was WHERE NOT EXISTS (SELECT FROM pg_temp.new_rows AS due WHERE %s AND %s)',
            target, same_key, same_values);
    END IF;
    IF key <> '{}' THEN
        EXECUTE format('DELETE FROM pg_temp.new_rows AS due USING %s AS was WHERE %s AND %s', target, same_key, same_values);
    END IF;
    EXECUTE format('INSERT INTO %s (%s) TABLE pg_temp.new_rows', target, pg_temp.listed(columns, '%I'));
EXCEPTION WHEN integrity_constraint_violation THEN  -- raised again without its detail, which quotes the row
    RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
END $$;

-- Gives a table the shape and the rows of new_rows, and drops new_rows. The table itself stays, and with it its grants,
-- indexes, row security, views and foreign keys. Under the same approval, a row that has not changed is left alone.
CREATE OR REPLACE PROCEDURE pg_temp.refill(target regclass, origin text, key text ARRAY, required text ARRAY = '{}')
LANGUAGE plpgsql AS $$
DECLARE
    old_comment text := coalesce(obj_description(target, 'pg_class'), '');
    is_revised boolean := NOT starts_with(old_comment, origin);
    is_referenced boolean := EXISTS (SELECT FROM pg_constraint WHERE confrelid = target);
    step text;
BEGIN
    CALL pg_temp.check_new_rows(target, key, required);
    EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', target);  -- writers wait, and readers do not
    CALL pg_temp.reshape(target, key, is_revised, is_referenced);
    CALL pg_temp.merge_rows(target, key, is_revised, is_referenced);
    DROP TABLE pg_temp.new_rows;
    FOR step IN
        SELECT format('ALTER %I SET NOT NULL', attname) FROM pg_attribute
        WHERE attrelid = target AND attname = ANY (required) AND NOT attnotnull
        UNION ALL SELECT format('VALIDATE CONSTRAINT %I', conname) FROM pg_constraint
        WHERE conrelid = target AND NOT convalidated AND pg_temp.is_built_by_a_map(confrelid)
    LOOP
        EXECUTE format('ALTER TABLE %s %s', target, step);
    END LOOP;
    EXECUTE format('COMMENT ON TABLE %s IS %L', target, concat(origin, substring(old_comment FROM ', digest [0-9a-f]{64}(.*)')));
    EXECUTE format('ANALYZE %s', target);  -- without it, each join is planned for many times the rows that it gives
END $$;

-- Row security that is forced on a table's owner would hide rows from the build. These two lift it and put it back.
-- Nobody else sees it lifted, because the table is locked until the transaction ends.
CREATE OR REPLACE PROCEDURE pg_temp.lift_forced_row_security(names text) LANGUAGE plpgsql AS $$
DECLARE
    forced regclass[] := ARRAY(
        SELECT oid FROM pg_class, string_to_table(names, ' ') AS name
        WHERE oid = to_regclass(name) AND row_security_active(oid) AND pg_has_role(relowner, 'USAGE'));
    target regclass;
BEGIN
    PERFORM set_config('seshat.forced_row_security', forced::oid[]::text, true);
    FOREACH target IN ARRAY forced LOOP
        EXECUTE format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', target);
    END LOOP;
END $$;

CREATE OR REPLACE PROCEDURE pg_temp.restore_forced_row_security() LANGUAGE plpgsql AS $$
DECLARE
    target regclass;
BEGIN
    FOREACH target IN ARRAY current_setting('seshat.forced_row_security')::oid[] LOOP
        EXECUTE format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', target);
    END LOOP;
END $$;
{% endmacro %}
