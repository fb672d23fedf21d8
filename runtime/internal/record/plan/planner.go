package plan

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// A planner is the world in which a plan is made.
type planner struct {
	engine.World
	*atlas
	project *project.Project
	books   []*playbook.Playbook
	// reran, if set, has the tasks with check_mode: false that may run. It is for confirming a plan.
	reran map[key]bool

	mask  mask  // once the run is over
	batch batch // changes only while no host is at work

	secretNames sync.Map // whether each variable has one

	mu       sync.Mutex
	findings []*finding
	hosts    map[string]*host
	machines map[string]*draft.Machine // by address
	plays    map[int]*cast
	marks    map[string]string // which machine each host is
	reached  map[any]bool      // the logins that have worked
	confided confided
}

// A batch is the hosts that are going through a play together.
type batch struct {
	event.PlayStart
	play    *playbook.Play
	number  int  // the play's
	ordered bool // its hosts come to a task in a known order
	errands bool // its strategy may run handlers
}

// A cast is a play's hosts.
type cast struct {
	Name  string   `json:"name"`
	Hosts []string `json:"hosts"`
}

// A host is what outlasts a play.
type host struct {
	haze
	// modal says that a variable or an include rests on ansible_check_mode, which is false
	// here. So a task with check_mode: false might do what it never does in a check.
	modal bool
}

func newPlanner(p *project.Project, books []*playbook.Playbook, inner engine.World, reran map[key]bool) *planner {
	return &planner{
		World: inner, atlas: newAtlas(books), project: p, books: books, reran: reran,
		hosts: map[string]*host{}, machines: map[string]*draft.Machine{}, plays: map[int]*cast{},
		marks: map[string]string{}, reached: map[any]bool{},
		confided: confided{paths: map[located]string{}, places: map[problem.Pos]bool{}, names: map[string]bool{}, sources: map[string]depth{}},
	}
}

// run leaves the project fit for another run.
func (w *planner) run(ctx context.Context, o engine.Options) (int, error) {
	p := w.project
	version := p.Inventory.Version()
	o.World, o.Plan, o.Check, o.Diff, o.Step, o.Stream = w, true, false, false, false, false
	o.Confide, p.Planning = w.lookUp, true
	code, err := engine.Run(ctx, p, w.books, o)
	w.learnSecrets()
	if p.Planning = false; err == nil && w.reran != nil && p.Inventory.Version() != version {
		err = p.ResetInventory(ctx)
	}
	return code, err
}

func (w *planner) locked(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	work()
}

// machine returns the one that a target leads to, and its address.
// That of nil is the controller.
func (w *planner) machine(target hostfuncs.Target) (m *draft.Machine, address string) {
	const mostText = 4 << 20
	address, _ = connect.Route(target)
	w.locked(func() {
		if m = w.machines[address]; m == nil {
			m = &draft.Machine{MaxText: min(cmp.Or(w.project.Settings.MaxDiffSize, mostText), mostText)}
			w.machines[address] = m
		}
	})
	return m, address
}

func (*planner) Sleep(ctx context.Context, _ time.Duration) error { return context.Cause(ctx) }

func (w *planner) BeginBatch(start event.PlayStart, play *playbook.Play) {
	w.batch = batch{PlayStart: start, play: play, number: w.atlas.plays[play], ordered: start.Lockstep && play.Order != "shuffle"}
	if w.plays[w.batch.number] == nil {
		w.plays[w.batch.number] = &cast{Name: start.Name}
	}
	w.plays[w.batch.number].Hosts = append(w.plays[w.batch.number].Hosts, start.Hosts...)
}

// Strategy passes over the play's own, which could ask, wait or send requests. In lockstep
// a plan also comes out the same each time.
func (w *planner) Strategy(s engine.Strategy) engine.Strategy {
	b := &w.batch
	if b.play == nil { // its options are only being checked
		return s
	}
	if b.errands = len(b.play.Handlers) > 0 && (!s.Plugin.Builtin() || s.Options.Len() > 0); b.errands {
		for _, name := range b.Hosts {
			w.add(&finding{host: name, Step: Step{
				Play: b.Name, Task: "handlers that the strategy " + b.Strategy + " runs", Action: "strategy", Handler: true,
				Place: fmt.Sprintf("%s:%d", w.portable(b.Pos.File), b.Pos.Line), Kind: AtApply, Outlook: NoChange,
				Args:     value.Repr(lang.Plain(s.Options)),
				Why:      "the strategy decides which of the play's handlers it runs, and where",
				standing: standing{Order: order(b.number, "", 0), Play: b.number, Grade: outside.Unknown, Opens: opensErrands},
			}})
		}
	}
	linear, _ := w.project.Plugins.Strategy("linear")
	return engine.Strategy{Plugin: linear}
}

func order(play int, step string, item int) string {
	return fmt.Sprintf("%04x %x %06x", play, step, item)
}

func (w *planner) add(findings ...*finding) {
	w.locked(func() { w.findings = append(w.findings, findings...) })
}

func (w *planner) Track(ctx context.Context, name string) (context.Context, engine.Track) {
	ctx, inner := w.World.Track(ctx, name)
	t := &track{Track: inner, w: w, nests: map[*playbook.Task]outside.Doubt{}, marked: map[marking]*finding{}}
	w.locked(func() {
		if w.hosts[name] == nil {
			w.hosts[name] = new(host)
		}
		t.host = w.hosts[name]
	})
	return context.WithValue(context.WithValue(ctx, trackKey{}, t), outside.RecorderKey{}, &t.between), t
}

type trackKey struct{}

// A track is one host's way through a play.
type track struct {
	engine.Track
	w    *planner
	host *host

	between sense                            // of what is evaluated outside tasks, such as a block's loop
	rest    outside.Doubt                    // that the host gets any further in the play
	nests   map[*playbook.Task]outside.Doubt // of the includes and blocks that it is in
	marked  map[marking]*finding             // the blocks that have their step
	notices notices
	current atomic.Pointer[entry]
}

func (t *track) Begin(s engine.Site) (task.Entry, error) {
	inner, err := t.Track.Begin(s)
	e := &entry{Entry: inner, track: t, site: s, items: map[int]*item{}}
	met := t.between.take()
	met.Grade = min(met.Grade, outside.Guessed) // it may be only the task's name
	e.inherited = t.rest.Or(met).Or(t.notices.answer(s))
	for n := range s.Nest.All {
		if n.Part == engine.InRepeat && met.Grade > outside.Firm {
			t.nests[n.Task] = met
			e.mark(n.Task, opensInside, "how often its tasks run depends on "+met.Why)
		}
		if n.Part == engine.InRepeat || n.Part == engine.InInclude {
			e.inherited = e.inherited.Or(t.nests[n.Task])
		}
	}
	if t.w.batch.errands {
		t.host.blur(maySetSome, "the handlers that the strategy runs")
	}
	t.current.Store(e)
	return e, err
}
