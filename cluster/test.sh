#!/usr/bin/env bash
# Runs the tests of cluster/ and interop/ on throwaway PostgreSQL servers.
# Arguments go to go test, as in: cluster/test.sh -race
set -euo pipefail
cd "$(dirname "$0")"

output=$(mktemp -d)
trap 'rm -rf "$output"' EXIT

# Tests mostly wait for fire times, so more run at once than there are processors.
run() { # run NAME MODULE ARGUMENT...
	FSYNC=off ./postgres.sh go -C "$2" test -v -count=1 -parallel=8 "${@:3}" >"$output/$1" 2>&1
}

# These two crash their server, so they take turns on one of their own.
run crashes . -p=1 "$@" ./bench ./example &
crashes=$!
status=0
# shellcheck disable=SC2046 # one word a package
run cluster . "$@" $(go list ./... | grep -v -e /bench$ -e /example$) || status=1
# shellcheck disable=SC2046 # those two need other programs, and no database
run interop ../interop "$@" $(go -C ../interop list ./... | grep -v -e /systems$ -e /browser$) || status=1
wait $crashes || status=1

cat "$output"/*
# That one test needs PgBouncer too, which is optional.
if grep -h -e '--- SKIP' "$output"/* | grep -v TestBehindPgBouncer >&2; then
	echo "test.sh: a test was skipped, though it had a database" >&2
	status=1
fi
exit $status
