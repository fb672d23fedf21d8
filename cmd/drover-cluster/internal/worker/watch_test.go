package worker

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
)

// lineWriter passes on each line of a log.
type lineWriter chan string

func (w lineWriter) Write(line []byte) (int, error) {
	w <- string(line)
	return len(line), nil
}

func TestWatchFile(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		write := func(name, text string) {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		file := func(timeout string) string {
			return "version = 1\nheartbeat_timeout = '" + timeout + "'\n[credentials.a]\npassword_file = 'password'\n"
		}
		said := make(lineWriter, 100)
		after := func(d time.Duration, want ...string) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			var got []string
			for len(said) > 0 {
				got = append(got, <-said)
			}
			if !slices.EqualFunc(got, want, strings.Contains) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		write("password", "secret")
		write("cluster.toml", file("1m"))
		w := &worker{Options: Options{Config: filepath.Join(dir, "cluster.toml")}, log: slog.New(slog.NewTextHandler(said, nil))}
		w.metrics = newMetrics(w)
		failures := 2
		go w.watchFile(t.Context(), func(_ context.Context, f *config.File) error {
			if failures--; failures >= 0 {
				return errors.New("no answer")
			}
			said <- "applied " + f.HeartbeatTimeout.String()
			return nil
		})
		after(2*recheck, "no answer", "applied 1m0s", "in effect now")

		// What an editor has half written is neither a fault nor applied.
		write("cluster.toml", "version = 1\n")
		after(glance)
		write("cluster.toml", file("2m"))
		after(2*glance, "applied 2m0s")

		write("password", "")
		after(3*recheck, "password_file: its file is empty")
		if err := os.Remove(filepath.Join(dir, "password")); err != nil {
			t.Fatal(err)
		}
		after(3*recheck, "nothing starts here")
		write("password", "secret")
		after(3*recheck, "sound again", "applied 2m0s")
	})
}
