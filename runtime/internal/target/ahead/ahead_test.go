package ahead

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/seal"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A machine is this one, as a target that counts what reaches it.
type machine struct {
	hostfuncs.Target
	session      transport.Session
	trips, hints int
	during       func() // runs while a request is under way
}

func (*machine) Windows() bool               { return false }
func (*machine) Becomes() bool               { return false }
func (*machine) Reset(context.Context) error { return nil }

func (m *machine) Do(ctx context.Context, ops ...transport.Op) error {
	m.trips++
	if hints, ok := ops[len(ops)-1].(*transport.Hints); ok {
		m.hints += len(hints.Requests)
	}
	if m.during != nil {
		defer m.during()
	}
	return m.session.Do(ctx, nil, ops...)
}

// A project is a folder of files, and runs that look at them.
type project struct {
	*testing.T
	dir     string
	file    File
	machine *machine
	reader  *Reader
	ctx     context.Context
	now     time.Time
}

func newProject(t *testing.T) *project {
	t.Parallel()
	dialer, settings := transport.NewDialer(transport.Options{}), config.Default()
	settings.JournalKey = filepath.Join(t.TempDir(), "key")
	p := &project{T: t, dir: t.TempDir(), machine: &machine{session: dialer.Process(transport.Process{})}}
	p.file = File{Dir: t.TempDir(), Project: "site.yml", Build: "1", Keys: seal.From(settings)}
	t.Cleanup(func() { p.machine.session.Close() })
	p.start()
	return p
}

// start begins a run.
func (p *project) start() {
	p.reader, p.machine.trips, p.machine.hints = New(), 0, 0
	p.reader.now, p.ctx = func() time.Time { return p.now }, p.reader.Listen(p.Context())
	p.reader.Load(p.file)
}

// restart ends a run and begins the next.
func (p *project) restart(secrets ...string) {
	set := &secret.Set{}
	for _, text := range secrets {
		set.Add(text)
	}
	if err := p.reader.Save(p.file, set); err != nil {
		p.Fatal(err)
	}
	p.start()
}

func (p *project) call(host string) *Call { return &Call{Host: host, Target: p.machine} }

func (p *project) stat(ctx context.Context, target hostfuncs.Target, name string) bool {
	op := &transport.Stat{Path: filepath.Join(p.dir, name)}
	if err := errors.Join(target.Do(ctx, op), op.Err); err != nil {
		p.Fatal(err)
	}
	return op.Entry.Kind != abi.Absent
}

// look runs an action for each name, and reports whether the last exists.
func (p *project) look(call *Call, names string) (exists bool) {
	for name := range strings.FieldsSeq(names) {
		p.reader.Act(p.ctx, call, func(ctx context.Context, target hostfuncs.Target) { exists = p.stat(ctx, target, name) })
	}
	return exists
}

// create makes a file behind the run's back.
func (p *project) create(name string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), nil, 0o600); err != nil {
		p.Fatal(err)
	}
}

func (p *project) wantTrips(want int) {
	p.Helper()
	if p.machine.trips != want {
		p.Errorf("%d round trips, want %d", p.machine.trips, want)
	}
}

func TestWhatDiscardsAnAnswer(t *testing.T) {
	send := func(host string, op transport.Op) func(*project, *Call) {
		return func(p *project, _ *Call) {
			p.reader.Act(p.ctx, p.call(host), func(ctx context.Context, target hostfuncs.Target) { _ = target.Do(ctx, op) })
		}
	}
	for name, tc := range map[string]struct {
		between func(p *project, next *Call)
		kept    bool
	}{
		"nothing":                {func(*project, *Call) {}, true},
		"another host's look":    {send("other", &transport.Glob{Pattern: "/"}), true},
		"a look of its own":      {send("web", &transport.Glob{Pattern: "/"}), false},
		"another host's change":  {send("other", &transport.Mkdir{Path: "/"}), false},
		"another host's command": {send("other", &transport.Exec{Exec: abi.Exec{Script: ":"}}), false},
		"a Python module":        {func(p *project, _ *Call) { p.reader.Disturb("other", func() {}) }, false},
		"the controller":         {func(p *project, _ *Call) { _, _ = disturb.Begin(p.ctx) }, false},
		"a job":                  {func(p *project, _ *Call) { p.reader.Job("j1", true) }, false},
		"time":                   {func(p *project, _ *Call) { p.now = p.now.Add(maxAge + 1) }, false},
		"its one use":            {func(p *project, next *Call) { p.reader.shelves[p.reader.hosts["web"]].take(p.question("b")) }, false},
		"until":                  {func(_ *project, next *Call) { next.Fresh = true }, false},
		"another user":           {func(p *project, next *Call) { next.Target = &machine{session: p.machine.session} }, false},
		"a reset": {func(p *project, next *Call) {
			p.reader.Act(p.ctx, next, func(ctx context.Context, target hostfuncs.Target) { _ = target.Reset(ctx) })
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			call := p.call("web")
			p.look(call, "a b")
			p.restart()
			p.look(call, "a")
			p.create("b")
			if tc.between(p, call); p.look(call, "b") == tc.kept {
				t.Errorf("the earlier answer was given: %v, want %v", !tc.kept, tc.kept)
			}
		})
	}
}

func (p *project) question(name string) question {
	q, _ := ask(p.call("").label(), []transport.Op{&transport.Stat{Path: filepath.Join(p.dir, name)}})
	return q
}

func TestNothingIsKeptThatADisturbanceOverlaps(t *testing.T) {
	for name, disturbance := range map[string]func(p *project) (after func()){
		"one that is under way": func(p *project) func() {
			done, _ := disturb.Begin(p.ctx)
			return done
		},
		"one inside the request": func(p *project) func() {
			p.machine.during = func() { p.reader.Disturb("other", func() {}) }
			return func() { p.machine.during = nil }
		},
		"a job": func(p *project) func() {
			p.reader.Job("j1", true)
			return func() { p.reader.Job("j1", false) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.look(p.call("web"), "a b c")
			p.restart()
			after := disturbance(p)
			p.look(p.call("web"), "a")
			p.create("b")
			if after(); !p.look(p.call("web"), "b") {
				t.Error("the earlier answer was given")
			}
			p.look(p.call("web"), "c")
			p.wantTrips(2)
		})
	}
}

func TestAChangeRestsOnAFreshLook(t *testing.T) {
	p := newProject(t)
	p.look(p.call("web"), "a b")
	p.restart()
	p.look(p.call("web"), "a")
	p.create("b")
	var seen []bool
	p.reader.Act(p.ctx, p.call("web"), func(ctx context.Context, target hostfuncs.Target) {
		if seen = append(seen, p.stat(ctx, target, "b")); !seen[len(seen)-1] {
			if err := target.Do(ctx, &transport.Remove{Path: p.dir}); !errors.Is(err, ErrStale) {
				t.Errorf("the change gave %v", err)
			}
		}
	})
	if fmt.Sprint(seen) != "[false true]" {
		t.Errorf("the action saw %v", seen)
	}
}

func TestAnAnswerTellsWhichMachineGaveIt(t *testing.T) {
	p := newProject(t)
	p.look(p.call("web"), "a b")
	p.restart()
	var machines []string
	p.ctx = transport.WithWitness(p.ctx, func(machine string) { machines = append(machines, machine) })
	if p.look(p.call("web"), "a b"); len(machines) != 2 || machines[0] != machines[1] {
		t.Errorf("got %q", machines)
	}
	p.wantTrips(1)
}

func TestHintsStopAtABreakAndKeepToTheirLabel(t *testing.T) {
	p := newProject(t)
	other := p.call("web")
	other.Env = []string{"PATH=/tmp"}
	p.look(p.call("web"), "a b")
	p.look(other, "c")
	p.reader.Disturb("web", func() {})
	p.look(p.call("web"), "d")
	p.restart()
	if p.look(p.call("web"), "a"); p.machine.hints != 1 {
		t.Errorf("%d hints were sent, want only b", p.machine.hints)
	}
}

func TestAHostBorrowsOnlyWhatOthersShare(t *testing.T) {
	p := newProject(t)
	p.look(p.call("one"), "a b c")
	p.look(p.call("two"), "a")
	if p.machine.hints != 0 {
		t.Errorf("%d of one host's paths went to another", p.machine.hints)
	}
	p.look(p.call("two"), "b c")
	p.machine.trips = 0
	p.look(p.call("three"), "a b c")
	p.wantTrips(1)
}

func TestANewLookInsideAnActionCostsOneRoundTrip(t *testing.T) {
	p := newProject(t)
	p.look(p.call("web"), "a b c d")
	p.restart()
	p.look(p.call("web"), "a")
	p.reader.Act(p.ctx, p.call("web"), func(ctx context.Context, target hostfuncs.Target) {
		p.stat(ctx, target, "b")
		p.stat(ctx, target, "new")
	})
	p.look(p.call("web"), "c d")
	p.wantTrips(2)
}

func TestWasteIsBounded(t *testing.T) {
	const tasks = 160
	p := newProject(t)
	for i := range tasks {
		p.look(p.call("web"), fmt.Sprint(i))
	}
	p.restart()
	for i := range tasks {
		p.look(p.call("web"), fmt.Sprint(i))
		p.reader.Disturb("other", func() {})
	}
	if limit := (firstCredit + tasks*lookReward) / hintPrice; p.machine.hints > limit {
		t.Errorf("%d hints were wasted, and the limit is %d", p.machine.hints, limit)
	}
}

func TestTrailsAreBounded(t *testing.T) {
	t.Parallel()
	r := New()
	for step := range 100 {
		for host := range 10_000 {
			r.trails.note(r.host(fmt.Sprint(host)), question{looks: fmt.Sprintf("%200d %d", host, step)})
		}
	}
	if most := maxTrails / 200; len(r.trails.entries) > most || len(r.hosts[fmt.Sprint(maxTrailed)].left) > 0 {
		t.Errorf("%d questions are held, and the limit is %d", len(r.trails.entries), most)
	}
}

func TestNoSecretIsStored(t *testing.T) {
	p := newProject(t)
	p.look(p.call("web"), "public later-known")
	run := p.ctx
	p.ctx = secret.NoLog(run)
	p.look(p.call("web"), "hidden")
	p.ctx = secret.Watch(run)
	secret.Touch(p.ctx)
	p.look(p.call("web"), "derived")
	p.restart("later-known")
	if _, ok := p.reader.trails.entries[p.question("public")]; !ok || len(p.reader.trails.entries) != 1 {
		t.Errorf("%d questions were stored, want only the public one", len(p.reader.trails.entries))
	}
	text, _ := os.ReadFile(p.file.path())
	if info, err := os.Stat(p.file.path()); err != nil || info.Mode() != 0o600 || strings.Contains(string(text), "public") {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
}

func TestOnlyTheUsersOwnFileIsTrusted(t *testing.T) {
	rewrite := func(edit func([]byte) []byte) func(*project) {
		return func(p *project) {
			text, _ := os.ReadFile(p.file.path())
			_ = os.WriteFile(p.file.path(), edit(text), 0o600)
		}
	}
	for name, spoil := range map[string]func(*project){
		"cut short":     rewrite(func(text []byte) []byte { return text[:len(text)/2] }),
		"edited":        rewrite(func(text []byte) []byte { text[len(text)/2] ^= 1; return text }),
		"another build": func(p *project) { p.file.Build = "2" },
		"another user's": func(p *project) {
			p.file.Keys = seal.From(&config.Settings{JournalKey: filepath.Join(p.TempDir(), "key")})
			_, _ = p.file.Keys.NewBox()
		},
		"another project's": func(p *project) {
			was := p.file.path()
			p.file.Project = "other.yml"
			_ = os.Rename(was, p.file.path())
		},
		"a device": func(p *project) {
			_ = os.Remove(p.file.path())
			_ = os.Symlink("/dev/zero", p.file.path())
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.look(p.call("web"), "a b")
			p.restart()
			spoil(p)
			p.start()
			p.look(p.call("web"), "a b")
			p.wantTrips(2)
		})
	}
}

func TestAFailedEarlyLoginIsNotRepeated(t *testing.T) {
	p := newProject(t)
	p.machine.session = transport.NewDialer(transport.Options{}).Process(transport.Process{Argv: []string{"false"}})
	call := p.call("web")
	p.reader.Early(p.ctx, call, nil)
	for _, trips := range []int{1, 2} { // the second is another try of the task
		p.reader.Act(p.ctx, call, func(ctx context.Context, target hostfuncs.Target) {
			if _, ok := errors.AsType[*transport.UnreachableError](target.Do(ctx, &transport.Stat{Path: "/"})); !ok {
				t.Error("the host was reached")
			}
		})
		p.wantTrips(trips)
	}
}
