//go:build unix

package cluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

// pgBouncer starts one in front of the world's server, and returns its URL.
func (w *world) pgBouncer() string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		w.Skip("needs PgBouncer (on Debian: apt-get install pgbouncer)")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.T, err)
	must(w.T, free.Close())
	port, server := free.Addr().(*net.TCPAddr).Port, w.pool.Config().ConnConfig

	settings := fmt.Sprintf("[databases]\npooled = host=%s port=%d dbname=%s user=%s password=%s\n", server.Host, server.Port, server.Database, server.User, server.Password) +
		fmt.Sprintf("[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n", port)
	if os.Geteuid() == 0 { // it refuses to run as root
		settings += "user = nobody\n"
	}
	file := filepath.Join(w.TempDir(), "pgbouncer.ini")
	must(w.T, os.WriteFile(file, []byte(settings), 0o600))
	cmd := exec.CommandContext(w.Context(), program, file)
	must(w.T, cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	return fmt.Sprintf("postgres://any@127.0.0.1:%d/pooled?sslmode=disable", port)
}

func TestBehindPgBouncer(t *testing.T) {
	w := realWorld(t)
	pooled, err := pgxpool.New(t.Context(), w.pgBouncer()+"&default_query_exec_mode=simple_protocol")
	must(t, err)
	t.Cleanup(pooled.Close)
	pgtest.Wait(t, "PgBouncer", func() bool { return pooled.Ping(t.Context()) == nil })

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[note]) error { return nil }))
	s, err := New(pooled, Config{River: &river.Config{
		PollOnly: true,
		Schema:   column[string](w, "SELECT current_schema()")[0],
		Queues:   map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}},
		Workers:  workers,
	}})
	must(t, err)
	must(t, s.Add(coded(t, "added", secondly)))
	w.put(s, stored(t, "stored", secondly))
	must(t, s.Client().Start(context.WithoutCancel(t.Context())))
	defer func() { must(t, s.Client().Stop(t.Context())) }()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = s.Run(ctx) }() // if it fails, no job comes
	w.await("SELECT count(DISTINCT args->>'cron_name') = 2 FROM river_job WHERE state = 'completed'")
}
