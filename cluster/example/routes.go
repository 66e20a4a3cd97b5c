package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

const prefix = "customer/"

func routes(s *cluster.Scheduler) http.Handler {
	mux := http.NewServeMux()
	// handle answers with the customer's schedule, as it is after change.
	handle := func(pattern string, change func(r *http.Request, name string) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			name := prefix + r.PathValue("id")
			var status cluster.Status
			err := change(r, name)
			if err == nil && r.Method == http.MethodDelete {
				w.WriteHeader(http.StatusNoContent)
				return
			} else if err == nil {
				status, err = s.Get(r.Context(), name)
			}
			respond(w, status, err)
		})
	}
	handle("PUT /customers/{id}", func(r *http.Request, name string) error {
		text, err := io.ReadAll(r.Body)
		if err != nil {
			return badRequest{err}
		}
		trigger, err := runner.ParseTrigger(string(text))
		if err != nil {
			return badRequest{err}
		}
		return s.Put(r.Context(), cluster.Schedule{Name: name, Trigger: trigger, Args: Report{Customer: r.PathValue("id")}})
	})
	handle("PUT /customers/{id}/business-day", func(r *http.Request, name string) error {
		var wish businessDay
		if err := json.NewDecoder(r.Body).Decode(&wish); err != nil {
			return badRequest{err}
		}
		trigger, err := wish.trigger()
		if err != nil {
			return badRequest{err}
		}
		return s.Put(r.Context(), cluster.Schedule{Name: name, Trigger: trigger, Args: Report{Customer: r.PathValue("id")}})
	})
	handle("GET /customers/{id}", func(*http.Request, string) error { return nil })
	handle("DELETE /customers/{id}", func(r *http.Request, name string) error { return s.Delete(r.Context(), name) })
	handle("POST /customers/{id}/pause", func(r *http.Request, name string) error { return s.Pause(r.Context(), name) })
	handle("POST /customers/{id}/resume", func(r *http.Request, name string) error { return s.Resume(r.Context(), name) })
	handle("POST /customers/{id}/run", func(r *http.Request, name string) error {
		_, err := s.RunNow(r.Context(), name)
		return err
	})
	mux.HandleFunc("GET /customers", func(w http.ResponseWriter, r *http.Request) {
		page, err := s.List(r.Context(), prefix, r.FormValue("after"), 100)
		respond(w, page, err)
	})
	return http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), 64<<10)
}

type badRequest struct{ error }

func respond[T any](w http.ResponseWriter, body T, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
	case errors.As(err, new(badRequest)), errors.Is(err, cluster.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, runner.ErrNotFound):
		http.Error(w, "no such customer", http.StatusNotFound)
	default:
		log.Print(err)
		http.Error(w, "the database is not available", http.StatusServiceUnavailable)
	}
}
