package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A row is one comparison, which can be run alone.
type row struct {
	name string
	run  func(*lab) error
}

var rows = []row{
	{"empty", func(l *lab) error { return l.compare("empty.yml", "empty.yml", nil) }},
	{"converge-first", convergeFirst},
	{"converge", convergeSecond},
	{"commands", func(l *lab) error { return commands(l, 20, l.runners) }},
	{"commands-500", func(l *lab) error { return commands(l, 500, l.runners[:1]) }},
	{"facts", facts},
	{"bridge", bridge},
	{"loop", loop("loop.yml", 50_000, 50_000)},
	{"include", loop("include_loop.yml", 50_000, 1000)},
	{"append", loop("append.yml", 10_000, 200)},
	{"combine", loop("combine.yml", 50_000, 1000)},
	{"schedule", schedule},
	{"latency", latency},
	{"large-file", largeFile},
	{"small-files", smallFiles},
	{"plugins", plugins},
}

// compare has every runner run a workload, on a fleet if there is one.
func (l *lab) compare(name, workload string, f *fleet, args ...string) error {
	return l.table(l.trials(l.runners, name, workload, f, args...))
}

func (l *lab) trials(runners []runner, name, workload string, f *fleet, args ...string) []trial {
	var trials []trial
	for _, r := range runners {
		args := slices.Clip(args)
		if f != nil {
			args = append(args, "-i", f.inventory)
		} else if r.name == "Mitogen" {
			continue // it speeds up connections, and here there are none
		}
		if f != nil && r.isDrover() {
			args = append(args, "--profile") // for its count of round trips
		}
		trials = append(trials, trial{row: name, by: r.name, command: l.play(r, workload, args...), fleet: f})
	}
	return trials
}

// table measures trials, each against the first.
func (l *lab) table(trials []trial) error {
	var first time.Duration
	for i, t := range trials {
		wall, err := l.measure(t, first)
		if err != nil {
			return err
		}
		if i == 0 {
			first = wall
		}
	}
	return nil
}

func convergeFirst(l *lab) error {
	f, err := l.fleet(20)
	if err != nil {
		return err
	}
	trials := l.trials(l.runners, "converge.yml, first run, 20 hosts", "converge.yml", f)
	for i := range trials {
		trials[i].before = f.wipe
	}
	return l.table(trials)
}

func convergeSecond(l *lab) error {
	f, err := l.fleet(20)
	if err != nil {
		return err
	}
	trials := l.trials(l.runners, "converge.yml, second run, 20 hosts", "converge.yml", f)
	if _, err := l.once(trials[0]); err != nil {
		return err
	}
	return l.table(trials)
}

func commands(l *lab, hosts int, runners []runner) error {
	f, err := l.fleet(hosts)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("commands.yml, %d hosts", hosts)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	trials := l.trials(runners, name, "commands.yml", f, "-f", strconv.Itoa(max(hosts, 50)))
	return l.table(append(trials, trial{row: name, by: "the floor", command: l.program(self, "-floor", f.dir, "-hosts", strconv.Itoa(hosts))}))
}

func (l *lab) program(name string, args ...string) func() (*exec.Cmd, error) {
	return func() (*exec.Cmd, error) { return exec.CommandContext(l.ctx, name, args...), nil }
}

func facts(l *lab) error {
	f, err := l.fleet(20)
	if err != nil {
		return err
	}
	return l.compare("facts.yml, 20 hosts", "facts.yml", f)
}

func bridge(l *lab) error {
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	return l.compare("bridge.yml, 1 host", "bridge.yml", f)
}

// loop measures drover at n and ten times n, and Ansible at the n that it can
// finish. Its time is scaled as if it grew in step with n, which flatters it.
func loop(workload string, n, peerN int) func(*lab) error {
	return func(l *lab) error {
		at := func(runners []runner, n int) []trial {
			return l.trials(runners, fmt.Sprintf("%s, n = %d", workload, n), workload, nil, "-e", "n="+strconv.Itoa(n))
		}
		peers := at(l.runners[1:], peerN)
		for i := range peers {
			if peers[i].scale = float64(n) / float64(peerN); peerN != n {
				peers[i].by += fmt.Sprintf(", scaled to %d", n)
			}
		}
		return l.table(slices.Concat(at(l.runners[:1], n), at(l.runners[:1], 10*n), peers))
	}
}

func schedule(l *lab) error {
	var trials []trial
	for _, hosts := range []int{1000, 10_000} {
		inventory := filepath.Join(l.dir, fmt.Sprintf("hosts%d.ini", hosts))
		if err := os.WriteFile(inventory, fmt.Appendf(nil, "h[1:%d]\n", hosts), 0o600); err != nil {
			return err
		}
		trials = append(trials, l.trials(l.runners[:1], fmt.Sprintf("schedule.yml, %d hosts", hosts), "schedule.yml", nil, "-i", inventory)...)
	}
	return l.table(trials)
}

func latency(l *lab) error {
	const roundTrip = 50 * time.Millisecond
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	port, stop, err := delayed(f, roundTrip/2)
	if err != nil {
		return err
	}
	defer stop()
	slow := []string{"-e", "ansible_port=" + port}
	trials := slices.Concat(
		l.trials(l.runners[:1], "converge.yml, second run, 50 ms away", "converge.yml", f, slow...),
		l.trials(l.runners[:1], "the same under sudo", "converge.yml", f, append(slow, "-b", "--become-user", "root", "-e", "ansible_become_allow_same_user=true")...),
		l.trials(l.runners[:1], "ping.yml, 50 ms away", "ping.yml", f, slow...))
	if _, err := l.once(trials[0]); err != nil {
		return err
	}
	return l.table(trials)
}

// sshArgs returns the options and the host with which OpenSSH's own programs reach
// a fleet's first host.
func sshArgs(f *fleet) (options []string, host string, err error) {
	addresses, err := f.addresses()
	if err != nil {
		return nil, "", err
	}
	host, port, err := net.SplitHostPort(addresses[0])
	return []string{"-F", os.DevNull, "-o", "Port=" + port, "-i", filepath.Join(f.dir, "client_key"),
		"-o", "UserKnownHostsFile=" + filepath.Join(f.dir, "known_hosts")}, host, err
}

// transfer compares the copy of source with a peer that puts it in a folder.
func (l *lab) transfer(name, source, peer string, command func(options []string, host, dest string) []string) error {
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	options, host, err := sshArgs(f)
	if err != nil {
		return err
	}
	argv := command(options, host, filepath.Join(f.dir, "work/h1"))
	trials := append(l.trials(l.runners[:1], name, "copy.yml", f, "-e", "source="+source),
		trial{row: name, by: peer, command: l.program(argv[0], argv[1:]...)})
	for i := range trials {
		trials[i].before = f.wipe
	}
	return l.table(trials)
}

func largeFile(l *lab) error {
	source := filepath.Join(l.dir, "large")
	if err := writeRandom(source, 200e6); err != nil {
		return err
	}
	return l.transfer("one file of 200 MB", source, "scp", func(options []string, host, dest string) []string {
		return slices.Concat([]string{"scp"}, options, []string{source, host + ":" + dest})
	})
}

func smallFiles(l *lab) error {
	source := filepath.Join(l.dir, "small")
	for i := range 2000 {
		if err := writeRandom(filepath.Join(source, strconv.Itoa(i/100), strconv.Itoa(i)), 1000); err != nil {
			return err
		}
	}
	return l.transfer("2,000 files of 1 KB", source, "tar through ssh", func(options []string, host, dest string) []string {
		return slices.Concat([]string{"sh", "-c", `tar -C "$0" -c small | ssh "$@"`, l.dir}, options, []string{host, "tar", "-C", dest, "-x"})
	})
}

func writeRandom(path string, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(file, rand.Reader, size)
	return err
}

// plugins prints the Go benchmarks of the sandbox, whose unit is the call.
func plugins(l *lab) error {
	cmd := exec.CommandContext(l.ctx, "go", "test", "-run", "^$", "-bench", ".", "./examples/...")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	fmt.Println()
	return cmd.Run()
}
