# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
# Builds the projects of the tables that this one looks up, and then its own. Arguments go to `dbt build`.
set -eu
cd "$(dirname "$0")/.."
for table in products rates purchases lines; do
    (cd "$table" && dbt build --select "tag:$table" "$@")
done
