package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/transport"
)

// The task reads what a handler has registered, so a resumed run must have that back.
const rollingPlay = `
- hosts: all
  gather_facts: false
  strategy: rolling
  %s
  strategy_options: {before: drain, after: undrain, check: check, %s}
  tasks:
    - {name: install, command: "x {{ drained.stdout }}", notify: restart}
  handlers:
    - {name: restart, command: x}
    - {name: probe, command: x}
    - {name: drain, command: x, register: drained}
    - {name: undrain, command: x}
    - {name: check, command: x}
    - {name: back, command: x}
`

// A server is one host of a farm.
type server struct {
	name        string
	group, zone int
	failsAt     string // a task or a handler
	cannotUndo  bool
	outages     int // tries for which it is yet to be unreachable

	drained, begun     bool
	installed, running int // 0 for the old release
	checked            bool
	broke              bool
	led                bool // when it was last probed
	wave               int
}

// A farm is a fleet and a rollout that were drawn by lot. It stands for the hosts, on a
// virtual clock, and checks the strategy's promises at each action.
type farm struct {
	t       *testing.T
	dice    *rand.Rand
	servers []*server
	leader  *server

	spread, ordered, leaderLast, rollsBack bool
	forks, widest, maxFailures             int

	clock        *virtual.Clock
	busy         int
	waves        int
	undoing      int // the wave that was last rolled back
	fuse         int // moments until the kill; 0 for none
	kill         func()
	killed, dead bool // ever, and in this process
}

func newFarm(t *testing.T, seed uint64) (f *farm, inventory, play string) {
	dice := rand.New(rand.NewPCG(seed, 0))
	chance := func(n int) bool { return dice.IntN(n) == 0 }
	f = &farm{t: t, dice: dice, spread: chance(2), rollsBack: !chance(3), forks: 1 + dice.IntN(5), maxFailures: dice.IntN(3) / 2}
	size, faulty := 1+dice.IntN(12), !chance(3)
	groups := [...]string{"[db]\n", "[app]\n", "[rest]\n"}
	for i := range size {
		s := &server{name: fmt.Sprint("h", i), group: dice.IntN(3), zone: dice.IntN(4), outages: dice.IntN(8) / 3, cannotUndo: faulty && chance(10)}
		if faulty && chance(5) {
			s.failsAt = []string{"drain", "install", "restart", "check", "check", "undrain"}[dice.IntN(6)]
		}
		groups[s.group] += fmt.Sprintf("%s zone=z%d\n", s.name, s.zone)
		f.servers = append(f.servers, s)
	}
	f.leader = f.servers[dice.IntN(size)]

	second, percent := 1+dice.IntN(3), 10*(1+dice.IntN(10))
	f.widest = max(second, size*percent/100)
	var keyword string
	if chance(4) {
		// A resumed run takes up an earlier batch's failed hosts before a later batch's wave.
		keyword, f.maxFailures = fmt.Sprint("serial: ", 2+dice.IntN(3)), 0
	} else {
		f.ordered, f.leaderLast = chance(2), chance(2)
	}
	options := fmt.Sprintf(`waves: [1, %d, "%d%%"], max_failures: %d, settle: 5, retry_unreachable: {times: 2}`, second, percent, f.maxFailures)
	for _, o := range []struct {
		text string
		set  bool
	}{{"spread: zone", f.spread}, {"order: [db, app]", f.ordered}, {"probe: probe, last: leads", f.leaderLast}, {"rollback: back", f.rollsBack}} {
		if o.set {
			options += ", " + o.text
		}
	}
	return f, strings.Join(groups[:], ""), fmt.Sprintf(rollingPlay, keyword, options)
}

// moment is a point at which the controller may be killed. It reports whether that still lives.
func (f *farm) moment() bool {
	if f.fuse--; f.fuse == 0 {
		f.kill()
		f.killed, f.dead = true, true
	}
	return !f.dead
}

func (f *farm) act(c call) (value.Dict, error) {
	s := f.servers[slices.IndexFunc(f.servers, func(s *server) bool { return s.name == c.Host })]
	if !f.moment() {
		return value.Dict{}, errors.New("killed")
	}
	if s.outages > 0 && f.dice.IntN(3) == 0 {
		s.outages--
		return value.Dict{}, &transport.UnreachableError{Cause: errors.New("no route")}
	}
	if f.busy++; f.busy > f.forks {
		f.t.Errorf("%d actions at once, with %d forks", f.busy, f.forks)
	}
	defer func() { f.busy-- }()
	result := f.perform(s, c.Task.Name)
	err := f.clock.Sleep(context.Background(), time.Duration(f.dice.IntN(5000))*time.Millisecond)
	f.moment()
	return result, err
}

func (f *farm) perform(s *server, action string) value.Dict {
	result := value.DictOf("changed", true, "stdout", "out", "rc", 0)
	if action == "install" && !s.begun {
		s.begun, s.wave = true, f.waves
	}
	if action == s.failsAt && (action != "undrain" || s.running == 1) || action == "back" && s.cannotUndo {
		s.broke = true
		return result.Set("rc", 1)
	}
	if !s.drained && (action == "install" || action == "restart" || action == "back") {
		f.t.Errorf("%s on %s, which is in service", action, s.name)
	}
	switch action {
	case "probe":
		s.led = s == f.leader
		return result.Set("ansible_facts", value.DictOf("leads", s.led))
	case "drain":
		f.drain(s)
	case "install":
		result, s.installed = result.Set("changed", s.installed == 0), 1
	case "restart":
		s.running, f.leader = s.installed, f.servers[f.dice.IntN(len(f.servers))]
	case "check":
		s.checked = s.running == 1
	case "undrain":
		if s.drained = false; s.running == 1 && !s.checked {
			f.t.Errorf("%s is back in service unchecked", s.name)
		}
	case "back":
		if !f.killed && (!s.begun || f.undoing > 0 && s.wave > f.undoing) {
			f.t.Errorf("%s, of wave %d, is rolled back after wave %d", s.name, s.wave, f.undoing)
		}
		s.installed, s.running, f.undoing = 0, 0, s.wave
	}
	return result
}

func (f *farm) drain(s *server) {
	out := 1
	for _, other := range f.servers {
		if other == s || other.broke {
			continue
		}
		if other.drained {
			out++
		}
		waiting, through := !other.begun && !other.drained, other.checked && !other.drained
		switch peer := !f.ordered || other.group == s.group; {
		case f.spread && other.drained && other.zone == s.zone:
			f.t.Errorf("%s and %s are out at once, in one zone", s.name, other.name)
		case s.begun:
		case f.ordered && other.group < s.group && !through:
			f.t.Errorf("%s begins before %s, of an earlier group, is through", s.name, other.name)
		case f.leaderLast && peer && s.led && waiting && !other.led && !f.killed:
			f.t.Errorf("the leader %s goes before %s", s.name, other.name)
		case f.leaderLast && peer && s == f.leader && waiting && !f.killed:
			f.t.Errorf("%s has become the leader, and goes before %s", s.name, other.name)
		}
	}
	if s.drained = true; out > f.widest {
		f.t.Errorf("%d hosts are out at once, and the widest wave has %d", out, f.widest)
	}
}

// judge compares how the run ended, and what it says of each host, with what is so.
func (f *farm) judge(r record) {
	broken := 0
	for _, s := range f.servers {
		if s.failsAt != "" {
			broken++
		}
		if r.code == engine.ExitOK && (s.running != 1 || !s.checked || s.drained) {
			f.t.Errorf("exit 0, with %+v", s)
		}
	}
	if want := min(broken, 1) * engine.ExitFailed; r.code != want || r.err != nil {
		f.t.Errorf("exit %d, want %d: %v", r.code, want, r.err)
	}
	for _, e := range r.events {
		account, _ := e.(event.Account)
		for _, marked := range account.Marks {
			for _, s := range f.servers {
				if slices.Contains(marked.Hosts, s.name) && !f.isSo(s, marked.As, broken > f.maxFailures) {
					f.t.Errorf("it is said to be %s: %+v", marked.As, s)
				}
			}
		}
	}
}

func (f *farm) isSo(s *server, mark string, doomed bool) bool {
	undone := doomed && f.rollsBack
	switch mark {
	case "updated":
		return s.running == 1 && s.checked && !s.drained && !undone
	case "rolled back":
		return s.installed+s.running == 0 && !s.drained && undone
	case "failed":
		return s.broke && !undone
	case "failed to roll back":
		return s.broke && undone
	case event.Untouched:
		return !s.begun && !s.drained && (doomed || s.broke)
	}
	return false
}

// farmWorld is the farm as a world. What a strategy records is a moment too.
type farmWorld struct {
	engine.World
	f *farm
}

func (f *farm) world() engine.World {
	f.clock, f.dead = virtual.New(), false
	return farmWorld{acting(f.act), f}
}

func (w farmWorld) Clock() *virtual.Clock                            { return w.f.clock }
func (w farmWorld) Schedule([]string) sched.Options                  { return sched.Options{Clock: w.f.clock} }
func (w farmWorld) Sleep(ctx context.Context, d time.Duration) error { return w.f.clock.Sleep(ctx, d) }
func (w farmWorld) Remember(value.Dict)                              { w.f.moment() }
func (w farmWorld) Mark([]string, string)                            { w.f.moment() }

func (w farmWorld) Decide(d event.Decision) {
	if w.f.moment() && d.Kind == "wave" {
		w.f.waves++
	}
}

// Each seed draws a fleet, options, faults, and up to three kills. A kill cuts the
// journal where it stood at that moment, and nothing after it reaches the hosts.
func TestRollingKeepsItsPromises(t *testing.T) {
	t.Parallel()
	tr := open(t, "", "")
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, inventory, play := newFarm(t, seed)
			// One project serves all seeds, and it reads each file only once.
			tr.t, tr.site, tr.Settings.Forks = t, fmt.Sprint(seed, ".yml"), f.forks
			tr.Settings.Inventory = []string{filepath.Join(tr.dir, fmt.Sprint(seed, ".ini"))}
			tr.write(fmt.Sprintf("-- %d.ini --\n%s-- %s --\n%s", seed, inventory, tr.site, play))
			if err := errors.Join(os.RemoveAll(tr.folder().Path), tr.ResetInventory(t.Context())); err != nil {
				t.Fatal(err)
			}
			var path string
			var written []byte
			f.kill = func() {
				paths, _ := filepath.Glob(filepath.Join(tr.folder().Path, "*.jsonl"))
				path = paths[0]
				written, _ = os.ReadFile(path)
			}
			var r record
			for kills, first := f.dice.IntN(4), true; first || f.dead; kills, first = kills-1, false {
				if f.fuse = 0; kills > 0 {
					f.fuse = 1 + f.dice.IntN(15*len(f.servers))
				}
				if first {
					r, _ = tr.begin(f.world())
				} else if err := os.WriteFile(path, written, 0o600); err != nil {
					t.Fatal(err)
				} else {
					r, _ = tr.resume(f.world())
				}
				f.clock.Drain()
			}
			if f.judge(r); t.Failed() {
				t.Logf("%s%s\n%s", inventory, play, r.trace())
			}
		})
	}
}

// rollOut takes hosts through a rollout of single hosts, all but a few of them in one zone.
func rollOut(t testing.TB, hosts int) (run func() (events int)) {
	tr := open(t, fmt.Sprintf("[db]\nd[1:5] zone=a leads=true\n[app]\nh[1:%d] zone=b", hosts-5),
		"-- site.yml --"+fmt.Sprintf(rollingPlay, "", "spread: zone, order: [db, app], last: leads, rollback: back"))
	return func() (events int) {
		checks := 0
		r := tr.run("site.yml", engine.Options{Events: func(event.Event) { events++ }, World: acting(func(c call) (value.Dict, error) {
			if c.Task.Name == "check" {
				checks++
			}
			return value.DictOf("stdout", "", "failed", c.Task.Name == "check" && checks == hosts), nil
		})})
		if r.code != engine.ExitFailed || checks != hosts {
			t.Fatalf("exit %d after %d checks: %v", r.code, checks, r.err)
		}
		return events
	}
}

// The last host fails its check, so this covers the rollback too.
func TestRollingCostsTheSameForEachHost(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	rollOut(t, 10)()
	cost := func(hosts int) (bytes, events float64) {
		run := rollOut(t, hosts)
		_, allocated := testenv.Allocations(t, func() { events = float64(run()) })
		return float64(allocated), events
	}
	smallBytes, smallEvents := cost(100)
	if bytes, events := cost(1000); bytes > 12*smallBytes || events > 10.1*smallEvents {
		t.Errorf("%.0f bytes and %.0f events for 100 hosts, but %.0f and %.0f for 1000", smallBytes, smallEvents, bytes, events)
	}
}

// BenchmarkRolling includes the guest's own work, which allocates nothing on the host.
func BenchmarkRolling(b *testing.B) {
	for _, hosts := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(hosts), func(b *testing.B) {
			run, events := rollOut(b, hosts), 0
			run()
			for b.Loop() {
				events += run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(events), "ns/event")
		})
	}
}
