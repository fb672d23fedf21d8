package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const farAway = 50 * time.Millisecond

// far is drover's trial of a workload on a fleet that is a round trip away. Its figures
// include the relay's, so compare it with another such trial.
func (l *lab) far(roundTrip time.Duration, name, workload string, f *fleet, args ...string) trial {
	ms := strconv.FormatInt(roundTrip.Milliseconds(), 10)
	r := l.runners[0]
	r.command = slices.Concat([]string{filepath.Join(l.root, "tools/far"), ms, f.inventory}, r.command)
	return trial{
		row: fmt.Sprintf("%s, %s ms away", name, ms), by: r.name, fleet: f,
		command: l.play(r, workload, append(args, "--profile")...),
	}
}

// login counts the round trips of logging in, from what distance adds to one operation.
func login(l *lab) error {
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	for _, how := range []struct {
		name  string
		flags []string
	}{{"ping.yml", nil}, {"ping.yml under sudo", []string{"-b", "--become-user", "root", "-e", "ansible_become_allow_same_user=true"}}} {
		group, err := l.table(l.far(0, how.name, "ping.yml", f, how.flags...), l.far(farAway, how.name, "ping.yml", f, how.flags...))
		if err != nil {
			return err
		}
		l.appendices = append(l.appendices, fmt.Sprintf("%s waits for %.1f round trips, TCP's and its one operation's included.\n",
			how.name, ratio(group[1].wall-group[0].wall, farAway)))
	}
	return nil
}

// fewForks shows what YAML's default of 5 forks costs at a distance.
func fewForks(l *lab) error {
	f, err := l.fleet(20)
	if err != nil {
		return err
	}
	with := func(forks string) trial {
		return l.far(farAway, "converge.yml, second run, 20 hosts, "+forks+" forks", "converge.yml", f, "-f", forks)
	}
	if _, err := l.once(with("50")); err != nil {
		return err
	}
	group, err := l.table(with("50"), with("5"))
	if err == nil {
		l.within(group[1], 1.5, group[0])
	}
	return err
}

// withoutCache gives each run of t an empty cache folder, as a new CI container has.
func (l *lab) withoutCache(t trial) trial {
	command := t.command
	t.row += ", empty cache"
	t.command = func() (*exec.Cmd, error) {
		cmd, err := command()
		if err != nil {
			return nil, err
		}
		cache, err := os.MkdirTemp(l.dir, "cache")
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+cache)
		return cmd, err
	}
	return t
}
