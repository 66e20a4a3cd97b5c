#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL, which DATABASE_URL names, and then
# removes the server. For example: cluster/postgres.sh go -C cluster run ./example
# The server has its default settings, unless FSYNC=off.
set -euo pipefail

fail() {
	echo "postgres.sh: $*" >&2
	exit 1
}

(($# > 0)) || fail "name a command to run"

# Debian keeps the server's programs off PATH. Take its newest, else PATH's.
initdb=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
[[ -x $initdb ]] || initdb=$(command -v initdb) ||
	fail "PostgreSQL's server is not installed (on Debian: apt-get install postgresql)"

# Settings meant for another server must reach neither this one nor the command.
unset "${!PG@}"

tmp=$(mktemp -d)
server=$tmp/server
cleanup() {
	if [[ -e $server/data/postmaster.pid ]]; then
		"$tmp/pg_ctl" stop --mode=immediate || true
	fi
	rm -rf "$tmp"
}
trap cleanup EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
mkdir -m 700 "$server"
echo "$password" >"$server/password"

# PostgreSQL refuses to run as root.
as_owner=(env)
if ((EUID == 0)); then
	as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
	chmod 711 "$tmp"
	chown -R nobody "$server"
fi

# The tests stop and start the server with this too.
cat >"$tmp/pg_ctl" <<EOF
#!/usr/bin/env bash
cd / && exec $(printf '%q ' "${as_owner[@]}" "${initdb%initdb}pg_ctl" --silent --wait --pgdata="$server/data" --log="$server/log") "\$@"
EOF
chmod 700 "$tmp/pg_ctl"

(cd / && "${as_owner[@]}" "$initdb" --pgdata="$server/data" --username=test --pwfile="$server/password" \
	--auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync >/dev/null)

# A port that is taken makes the server exit, so try another. These lie below
# the ports of outgoing connections, one of which could take it during a restart.
for attempt in 1 2 3 4 5; do
	port=$((20000 + RANDOM % 12000))
	cat >>"$server/data/postgresql.conf" <<-EOF
		port = $port
		listen_addresses = '127.0.0.1'
		unix_socket_directories = ''
		fsync = ${FSYNC:-on}
	EOF
	"$tmp/pg_ctl" start && break
	((attempt < 5)) || fail "PostgreSQL did not start: $(cat "$server/log")"
done

export DATABASE_URL="postgres://test:$password@127.0.0.1:$port/postgres?sslmode=disable"
# The tests read names of their own, so that they never find a real database.
export CRONEXPR_TEST_DATABASE_URL=$DATABASE_URL CRONEXPR_TEST_PG_CTL=$tmp/pg_ctl
"$@"
