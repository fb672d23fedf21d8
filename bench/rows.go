package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// A row is one comparison, which can be run alone. It judges its own targets.
type row struct {
	name string
	run  func(*lab) error
}

var rows = []row{
	{"lamp", project{"lamp", 25}.run},
	{"cis", project{"cis", 70}.run},
	{"empty", empty},
	{"converge-first", convergeFirst},
	{"converge", convergeSecond},
	{"commands", commands},
	{"commands-500", commands500},
	{"facts", facts},
	{"bridge", bridge},
	{"forks", forks},
	{"loop", plainLoop},
	{"include", loop{workload: "include_loop.yml", n: 50_000, peerN: 500, times: 4, megabytes: 200}.run},
	{"append", loop{workload: "append.yml", n: 10_000, peerN: 100, times: 2, megabytes: 200}.run},
	{"combine", loop{workload: "combine.yml", n: 50_000, peerN: 500, times: 4, megabytes: 250}.run},
	{"schedule", schedule},
	{"journal", journal},
	{"plan", plan},
	{"login", login},
	{"few-forks", fewForks},
	{"large-file", largeFile},
	{"small-files", smallFiles},
	{"psrp", psrp},
	{"plugins", plugins},
	{"install", install},
	{"million", million},
	{"launch", launchOverhead},
	{"sweep", sweepAll},
}

// trials has each of runners run a workload, on a fleet if there is one.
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

// compare measures trials, and holds the first to being some times as fast as
// Ansible's and as Mitogen's. Zero is no target for Mitogen.
func (l *lab) compare(trials []trial, ansible, mitogen float64) ([]figures, error) {
	group, err := l.table(trials...)
	if err != nil {
		return nil, err
	}
	if l.beats(group, "Ansible", ansible); mitogen > 0 {
		l.beats(group, "Mitogen", mitogen)
	}
	return group, nil
}

func empty(l *lab) error {
	trials := l.trials(l.runners, "empty.yml", "empty.yml", nil)
	_, err := l.compare(append(trials, l.withoutCache(trials[0])), 4, 0)
	return err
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
	_, err = l.compare(trials, 30, 10)
	return err
}

func convergeSecond(l *lab) error {
	const hosts = 20
	f, err := l.fleet(hosts)
	if err != nil {
		return err
	}
	trials := l.trials(l.runners, "converge.yml, second run, 20 hosts", "converge.yml", f)
	if _, err := l.once(trials[0]); err != nil {
		return err
	}
	group, err := l.compare(append(trials, l.withoutCache(trials[0])), 100, 35)
	if err == nil {
		l.waits(group[0], 3*hosts)
		l.waits(group[len(group)-1], 5*hosts)
	}
	return err
}

// commandTrials end with the floor's.
func (l *lab) commandTrials(runners []runner, hosts int) ([]trial, error) {
	f, err := l.fleet(hosts)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("commands.yml, %d hosts", hosts)
	self, err := os.Executable()
	return append(l.trials(runners, name, "commands.yml", f, "-f", strconv.Itoa(max(hosts, 50))),
		trial{row: name, by: "the floor", command: l.program(self, "-floor", f.dir, "-hosts", strconv.Itoa(hosts))}), err
}

func commands(l *lab) error {
	trials, err := l.commandTrials(l.runners, 20)
	if err != nil {
		return err
	}
	group, err := l.compare(trials, 100, 33)
	if err == nil {
		l.within(group[0], 1.3, group[len(group)-1])
	}
	return err
}

// commands500 also finds what a host in flight costs: all that the fleet's run holds
// beyond the same run on one host, garbage included.
func commands500(l *lab) error {
	const hosts = 500
	trials, err := l.commandTrials(l.runners[:1], hosts)
	if err != nil {
		return err
	}
	one, err := l.fleet(1)
	if err != nil {
		return err
	}
	group, err := l.table(append(trials, l.trials(l.runners[:1], "commands.yml, 1 host", "commands.yml", one)...)...)
	if err != nil {
		return err
	}
	fleet, floor, base := group[0], group[1], float64(group[2].memory)
	l.within(fleet, 1.3, floor)
	l.fits(fleet, 300)
	each := (float64(fleet.memory) - base) / (hosts - 1)
	l.atMost(fleet.row, each/1e3, 250, "KB a host")
	l.atLeast(fleet.row, (1e9-base)/each, 3000, "hosts in flight in the first GB, by that cost")
	return nil
}

func facts(l *lab) error {
	f, err := l.fleet(20)
	if err == nil {
		_, err = l.compare(l.trials(l.runners, "facts.yml, 20 hosts", "facts.yml", f), 15, 0)
	}
	return err
}

// bridge finds what a Python module costs after the first: the whole playbook less its
// first task.
func bridge(l *lab) error {
	const later = 20
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	all, err := l.table(l.trials(l.runners, "bridge.yml, 1 host", "bridge.yml", f)...)
	if err != nil {
		return err
	}
	first, err := l.table(l.trials(l.runners, "its first task alone", "bridge.yml", f, "--tags", "first")...)
	if err != nil {
		return err
	}
	each := make([]figures, len(all))
	for i := range all {
		each[i] = figures{
			trial: trial{row: "a bridged module after the first", by: all[i].by},
			wall:  (all[i].wall - first[i].wall) / later, trips: (all[i].trips - first[i].trips) / later,
		}
	}
	printGroup(each)
	l.beats(each, "Ansible", 4)
	l.beats(each, "Mitogen", 1.5)
	l.waits(each[0], 1)
	return nil
}

// A loop is measured at n and ten times n, and under Ansible at peerN. It may take
// some times as long as loop.yml does.
type loop struct {
	workload         string
	n, peerN         int
	times, megabytes float64
}

var plain = loop{workload: "loop.yml", n: 50_000, peerN: 5000}

func (o loop) at(l *lab, runners []runner, n int) []trial {
	return l.trials(runners, fmt.Sprintf("%s, n = %d", o.workload, n), o.workload, nil, "-e", "n="+strconv.Itoa(n))
}

func (o loop) measure(l *lab) ([]figures, error) {
	peers := o.at(l, l.runners[1:], o.peerN)
	for i := range peers {
		peers[i].scale = float64(o.n) / float64(o.peerN)
	}
	group, err := l.table(slices.Concat(o.at(l, l.runners[:1], o.n), o.at(l, l.runners[:1], 10*o.n), peers)...)
	if err == nil {
		l.within(group[1], 12, group[0])
	}
	return group, err
}

func plainLoop(l *lab) error {
	group, err := plain.measure(l)
	if err == nil {
		l.plainLoop = group[0]
		l.beats(group, "Ansible", 500)
	}
	return err
}

func (o loop) run(l *lab) error {
	if l.plainLoop.wall == 0 {
		group, err := l.table(plain.at(l, l.runners[:1], plain.n)...)
		if err != nil {
			return err
		}
		l.plainLoop = group[0]
	}
	group, err := o.measure(l)
	if err == nil {
		l.within(group[0], o.times, l.plainLoop)
		l.fits(group[0], o.megabytes)
	}
	return err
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
	group, err := l.table(trials...)
	if err == nil {
		l.within(group[1], 12, group[0])
		l.fits(group[1], 1000)
	}
	return err
}

func journal(l *lab) error {
	f, err := l.fleet(20)
	if err != nil {
		return err
	}
	without := l.runners[0]
	without.name, without.env = "drover without its journal", []string{"DROVER_JOURNAL=false"}
	both := []runner{l.runners[0], without}
	for _, trials := range [][]trial{plain.at(l, both, 200_000), l.trials(both, "commands.yml, 20 hosts", "commands.yml", f)} {
		group, err := l.table(trials...)
		if err != nil {
			return err
		}
		l.within(group[0], 1.1, group[1])
	}
	return nil
}

// plan compares a plan for a converged fleet with a run on it.
func plan(l *lab) error {
	const hosts = 20
	f, err := l.fleet(hosts)
	if err != nil {
		return err
	}
	planner := l.runners[0]
	planner.name, planner.command = "drover plan", []string{planner.command[0], "plan", "--ignore-commands"}
	trials := l.trials([]runner{l.runners[0], planner}, "converge.yml, second run, 20 hosts", "converge.yml", f)
	if _, err := l.once(trials[0]); err != nil {
		return err
	}
	group, err := l.table(trials...)
	if err == nil {
		l.within(group[1], 1.2, group[0])
	}
	return err
}

// plugins runs the Go benchmarks of the sandbox, whose unit is the call. Their
// collector is paced as drover's command line paces its own.
func plugins(l *lab) error {
	out, err := l.output("env", "GOGC=400", "go", "test", "-run", "^$", "-bench", ".", "./examples")
	if err != nil {
		return err
	}
	var micros [4]float64
	for i, pattern := range []string{`RustStrategy.*\s(\S+) ns/event`, `RustFilter.*\s(\S+) ns/op`, `pinned=0.*\s(\S+) ns/op`, `pinned=[1-9].*\s(\S+) ns/op`} {
		found := regexp.MustCompile(pattern).FindStringSubmatch(out)
		if found == nil {
			return fmt.Errorf("nothing matches %s in:\n%s", pattern, out)
		}
		nanos, err := strconv.ParseFloat(found[1], 64)
		if err != nil {
			return err
		}
		micros[i] = nanos / 1000
	}
	l.atMost("a Rust strategy, with 10,000 hosts", micros[0], 20, "µs an event")
	l.atMost("a Rust filter", micros[1], 5, "µs a call")
	l.atMost("a run with modules that it does not use", micros[3]/micros[2], 1.1, "times as long as one with none")
	return nil
}
