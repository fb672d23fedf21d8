package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func TestAccounts(t *testing.T) { runSystem(t, "accounts.yml", "useradd", "passwd") }

func TestSchedules(t *testing.T) { runSystem(t, "schedules.yml", "crontab", "cron") }

func TestMachine(t *testing.T) { runSystem(t, "machine.yml", "modprobe", "kmod locales procps tzdata") }

// runSystem runs a playbook that checks itself, in a disposable copy of this machine.
func runSystem(t *testing.T, playbook, program, packages string) {
	t.Parallel()
	testenv.Tool(t, program, "apt-get install "+packages)
	environment(t) // so that the copy finds the plugins compiled
	if !testenv.Throwaway(t) {
		return
	}
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/ann.keys" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintln(w, "ssh-rsa AAAAfetched")
	}))
	defer keys.Close()
	if output, err := drover(t, "testdata/system", "run", "--diff", "-e", "keys_url="+keys.URL, playbook).CombinedOutput(); err != nil || !changedCount.Match(output) {
		t.Fatalf("%v:\n%s", err, output)
	} else if secret := regexp.MustCompile(`\$6\$salt|open sesame`).Find(output); secret != nil {
		t.Errorf("the output shows %s:\n%s", secret, output)
	}
}
