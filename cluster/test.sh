#!/usr/bin/env bash
# Runs the tests of cluster/ and interop/ on a throwaway PostgreSQL.
# Arguments go to go test, as in: cluster/test.sh -race
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

if [[ ${1-} != --served ]]; then
	FSYNC=off exec "$here/postgres.sh" "$here/test.sh" --served "$@"
fi
shift

output=$(mktemp)
trap 'rm -f "$output"' EXIT

# One package at a time, because some tests restart the server. Tests mostly
# wait for ticks, so more of them run at once than there are processors.
for module in cluster interop; do
	# interop/systems needs other programs, and no database.
	mapfile -t packages < <(go -C "$here/../$module" list ./... | grep -v '/interop/systems$')
	go -C "$here/../$module" test -v -count=1 -p=1 -parallel=8 "$@" "${packages[@]}" | tee "$output"
	if grep -e '--- SKIP' "$output" >&2; then
		echo "test.sh: a test was skipped, though it had a database" >&2
		exit 1
	fi
done
