// Spring ports a Spring service's scheduled methods, with their timing moved to
// a JSON file. This is the service:
//
//	@Scheduled(fixedRate = 5000)
//	void refreshRates() { ... }
//
//	@Scheduled(fixedDelayString = "PT2S", initialDelay = 1000)
//	void drainOutbox() { ... }
//
//	@Scheduled(cron = "0 0 9 ? * 1-5", zone = "Europe/Berlin")
//	void sendReport() { if (isHoliday()) return; ... }
//
//	@Scheduled(cron = "-")
//	void purgeArchive() { ... }
//
// Run it from the root of the repository, and stop it with Ctrl-C:
//
//	go run ./examples/spring examples/spring/config.json
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // as in Java, zones come with the program
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: spring CONFIG.json")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, out io.Writer) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	s := service{log.New(out, "", 0)}
	r, err := schedule(data, map[string]method{
		"refreshRates": s.work("refreshing rates", 300*time.Millisecond),
		"drainOutbox":  s.work("draining the outbox", 500*time.Millisecond),
		"sendReport":   s.work("sending the report", time.Second),
		"purgeArchive": s.work("purging the archive", time.Second),
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return r.Run(ctx)
}

type service struct{ log *log.Logger }

// work stands in for the body of a method.
func (s service) work(what string, takes time.Duration) method {
	return func(ctx context.Context) error {
		s.log.Println(time.Now().UTC().Format("Mon 15:04:05.000Z"), what)
		select {
		case <-time.After(takes):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
