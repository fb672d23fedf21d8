package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A lab is the scratch folder, the fleets and the programs of one benchmark run.
type lab struct {
	ctx      context.Context
	dir      string
	root     string         // of the repository
	sources  string         // of the projects, if the user has them
	subjects *regexp.Regexp // which of its subjects the sweep times
	runners  []runner
	fleets   map[int]*fleet

	plainLoop  figures // what the other loops are held against
	appendices []string
	verdicts   []verdict
}

// A runner is one way to run a playbook.
type runner struct {
	name    string
	command []string
	env     []string
}

func (r runner) isDrover() bool { return strings.HasPrefix(r.name, "drover") }

func newLab(ctx context.Context, mitogen, sources string, alone bool) (*lab, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	l := &lab{ctx: ctx, root: root, sources: sources, fleets: map[int]*fleet{}}
	l.runners = []runner{{name: "drover", command: []string{filepath.Join(root, "bin/drover"), "run"}}}
	if !alone {
		ansible, err := exec.LookPath("ansible-playbook")
		if err != nil {
			return nil, fmt.Errorf("%w\n  fix: micromamba create -p DIR -c conda-forge ansible-core=2.20.3, and put DIR/bin on PATH", err)
		}
		l.runners = append(l.runners, runner{name: "Ansible", command: []string{ansible}})
		if mitogen != "" {
			l.runners = append(l.runners, runner{name: "Mitogen", command: []string{ansible}, env: []string{
				"ANSIBLE_STRATEGY=mitogen_linear",
				"ANSIBLE_STRATEGY_PLUGINS=" + filepath.Join(mitogen, "ansible_mitogen/plugins/strategy"),
			}})
		}
	}
	l.dir, err = os.MkdirTemp("", "bench")
	return l, err
}

func (l *lab) close() error {
	var errs []error
	for _, f := range l.fleets {
		errs = append(errs, exec.Command(filepath.Join(l.root, "tools/fleet"), "down", f.dir).Run())
	}
	return errors.Join(append(errs, os.RemoveAll(l.dir))...)
}

func (l *lab) workload(name string) string { return filepath.Join(l.root, "bench/workloads", name) }

// play returns the command with which r runs a workload. Every runner reads the
// same tuned configuration, and none finds a connection left open by an earlier run.
func (l *lab) play(r runner, workload string, args ...string) func() (*exec.Cmd, error) {
	return func() (*exec.Cmd, error) {
		sockets, err := os.MkdirTemp(l.dir, "cp")
		cmd := exec.CommandContext(l.ctx, r.command[0], slices.Concat(r.command[1:], []string{l.workload(workload)}, args)...)
		cmd.Env = append(append(os.Environ(), r.env...), "LC_ALL=C.UTF-8",
			"ANSIBLE_CONFIG="+l.workload("tuned.cfg"), "ANSIBLE_SSH_CONTROL_PATH_DIR="+sockets,
			"XDG_STATE_HOME="+filepath.Join(l.dir, "state"), "DROVER_JOURNAL_KEY="+filepath.Join(l.dir, "key"))
		return cmd, err
	}
}

func (l *lab) program(name string, args ...string) func() (*exec.Cmd, error) {
	return func() (*exec.Cmd, error) { return exec.CommandContext(l.ctx, name, args...), nil }
}

// output runs a program that is not measured.
func (l *lab) output(name string, args ...string) (string, error) {
	out, err := exec.CommandContext(l.ctx, name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", name, err, out)
	}
	return string(out), nil
}

// A fleet is hosts served by OpenSSH.
type fleet struct{ dir, inventory string }

func (l *lab) fleet(hosts int) (*fleet, error) {
	if f := l.fleets[hosts]; f != nil {
		return f, nil
	}
	dir := filepath.Join(l.dir, "fleet"+strconv.Itoa(hosts))
	if _, err := l.output(filepath.Join(l.root, "tools/fleet"), "up", dir, strconv.Itoa(hosts)); err != nil {
		return nil, err
	}
	l.fleets[hosts] = &fleet{dir, filepath.Join(dir, "inventory.ini")}
	return l.fleets[hosts], nil
}

// wipe empties every host's work folder.
func (f *fleet) wipe() error {
	contents, err := filepath.Glob(filepath.Join(f.dir, "work/*/*"))
	for _, path := range contents {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// sessions counts the channels that the servers have logged so far.
func (f *fleet) sessions() int {
	logs, _ := filepath.Glob(filepath.Join(f.dir, "sshd/*.log")) // the pattern is well formed
	n := 0
	for _, path := range logs {
		text, _ := os.ReadFile(path) // an unreadable log counts nothing
		n += bytes.Count(text, []byte("Starting session:"))
	}
	return n
}

// addresses returns each host's address with its port, in order.
func (f *fleet) addresses() ([]string, error) {
	text, err := os.ReadFile(filepath.Join(f.dir, "known_hosts"))
	var addresses []string
	for line := range strings.Lines(string(text)) {
		addresses = append(addresses, strings.NewReplacer("[", "", "]", "").Replace(strings.Fields(line)[0]))
	}
	return addresses, err
}
