# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
# Builds the projects of the tables that this one looks up, and then its own. Arguments go to `dbt build`.
set -eu
cd "$(dirname "$0")/.."
for table in products rates purchases lines; do
    (cd "$table" && dbt build --select "tag:$table" "$@")
done
