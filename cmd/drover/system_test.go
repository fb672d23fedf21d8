package main

import (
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
	if output, err := drover(t, "testdata/system", "run", "--diff", playbook).CombinedOutput(); err != nil || !changedCount.Match(output) {
		t.Fatalf("%v:\n%s", err, output)
	}
}
