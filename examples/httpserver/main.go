// Httpserver is a small application that mounts httpsched, on loopback.
//
//	PASSWORD=choose-one go run ./examples/httpserver -dir /tmp/schedules
//
// Every path needs the user admin and that password. docs/http.md has requests
// to try, and http://127.0.0.1:8080/schedules/list shows them in a browser.
package main

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
	_ "time/tzdata" // callers name zones, and the machine may have none

	"github.com/cronexpr/cronexpr/httpsched"
)

const userName = "admin"

func main() {
	port := flag.Int("port", 8080, "the `port` on 127.0.0.1; 0 picks a free one")
	dir := flag.String("dir", "", "the `directory` that keeps schedules across restarts")
	flag.Parse()

	password := introduce(os.Stdout, os.Getenv("PASSWORD"), *dir)
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(*port)))
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := serve(ctx, listener, *dir, password); err != nil {
		log.Fatal(err)
	}
}

// introduce says how to log in and what a restart keeps. It returns the password,
// which it makes up if none is given.
func introduce(w io.Writer, password, dir string) string {
	if password == "" {
		password = rand.Text()
		fmt.Fprintf(w, "The user name is %s. PASSWORD is not set, so this run's password is %s\n", userName, password)
	} else {
		fmt.Fprintf(w, "The user name is %s, and the password is that in PASSWORD.\n", userName)
	}
	if dir == "" {
		fmt.Fprintln(w, "Schedules are in memory, and will not outlast a restart. To keep them, give -dir.")
	} else {
		fmt.Fprintf(w, "Schedules are kept in %s, and will outlast a restart.\n", dir)
	}
	return password
}

// serve runs the application until ctx ends.
func serve(ctx context.Context, listener net.Listener, dir, password string) error {
	isAdmin := func(r *http.Request) bool {
		user, given, _ := r.BasicAuth()
		return user == userName && subtle.ConstantTimeCompare([]byte(given), []byte(password)) == 1
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/reports/{name}", func(w http.ResponseWriter, r *http.Request) {
		log.Printf("building the report %q", r.PathValue("name"))
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintf(w, "built the %s report", r.PathValue("name"))
	})
	app := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isAdmin(r) {
			w.Header().Set("WWW-Authenticate", `Basic realm="example"`) // a browser then asks
			http.Error(w, "log in as "+userName, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})

	// The application's routes come first: a missed run is made up at once.
	service, err := httpsched.New(httpsched.Config{
		App:       app,
		Dir:       dir,
		Authorize: isAdmin,
		Prepare: func(r *http.Request) error {
			r.SetBasicAuth(userName, password)
			return nil
		},
	})
	if err != nil {
		return err
	}
	mux.Handle("/schedules/", service)
	mux.Handle("/jobs/", service)

	server := &http.Server{Handler: app, ReadTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Printf("listening on http://%s/schedules/list", listener.Addr())
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return errors.Join(err, server.Shutdown(ctx), service.Shutdown(ctx))
}
