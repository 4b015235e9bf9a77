# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
# Builds the projects of the tables that this one looks up, and then its own. Arguments go to `dbt build`.
set -eu
cd "$(dirname "$0")/.."
for table in rates purchases; do
    (cd "$table" && dbt build --select "tag:$table" "$@")
done
