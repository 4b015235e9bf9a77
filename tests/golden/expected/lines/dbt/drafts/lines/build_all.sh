# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
# Builds the projects of the tables that this one looks up, and then its own. Arguments go to `dbt build`.
set -eu
cd "$(dirname "$0")/.."
for table in products rates purchases lines; do
    (cd "$table" && dbt build --select "tag:$table" "$@")
done
