package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A trial is a project in a temporary folder. Its strategies are the real modules.
type trial struct {
	*project.Project
	t    testing.TB
	dir  string
	site string // the playbook that has a journal
}

// open writes the files of a txtar archive, and opens them with a list of hosts.
func open(t testing.TB, hosts, archive string) *trial {
	t.Helper()
	tr := &trial{t: t, dir: t.TempDir(), site: "site.yml"}
	tr.write("-- hosts --\n" + hosts + "\n" + archive)
	s, err := config.Load(config.Sources{Dir: tr.dir, Getenv: func(name string) string {
		if name == "HOME" || name == "XDG_CACHE_HOME" {
			return os.Getenv(name) // for the compiled modules
		}
		return ""
	}})
	if err != nil {
		t.Fatal(err)
	}
	s.Inventory = []string{filepath.Join(tr.dir, "hosts")}
	if tr.Project, err = project.Open(t.Context(), s, project.Options{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tr.Close)
	return tr
}

func (tr *trial) write(archive string) {
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(tr.dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, 0o600)); err != nil {
			tr.t.Fatal(err)
		}
	}
}

// A record is what a run did.
type record struct {
	code   int
	err    error
	events []event.Event
}

func (tr *trial) run(playbook string, o engine.Options) record {
	tr.t.Helper()
	books, err := tr.Playbooks(tr.t.Context(), []string{filepath.Join(tr.dir, playbook)})
	if err != nil {
		tr.t.Fatal(err)
	}
	var r record
	if o.Events == nil {
		o.Events = func(e event.Event) { r.events = append(r.events, e) }
	}
	r.code, r.err = engine.Run(tr.t.Context(), tr.Project, books, o)
	return r
}

// trace lists the tasks that ended, as "name@host", with ! after a failure and ~
// after a skip.
func (r record) trace() string {
	var words []string
	for _, e := range r.events {
		if done, ok := e.(event.TaskDone); ok {
			mark := map[event.Status]string{event.Failed: "!", event.Unreachable: "?", event.Skipped: "~"}[done.Status]
			words = append(words, fmt.Sprintf("%s@%s%s", done.Task.Name, done.Host, mark))
		}
	}
	return strings.Join(words, " ")
}

// A call is one run of an action.
type call struct {
	Task          *event.Task
	Host          string
	Item, Attempt int // from 0
}

// acting returns a world in which a function stands for every target, and waits are brief.
func acting(act func(call) (value.Dict, error)) engine.World {
	return actingWorld{engine.Real(prompt.Nobody{}), act}
}

type actingWorld struct {
	engine.World
	act func(call) (value.Dict, error)
}

func (actingWorld) Sleep(ctx context.Context, _ time.Duration) error { return ctx.Err() }

func (w actingWorld) Track(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := w.World.Track(ctx, host)
	return ctx, actingTrack{inner, w}
}

func (w actingWorld) Errand(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := w.World.Errand(ctx, host)
	return ctx, actingTrack{inner, w}
}

type actingTrack struct {
	engine.Track
	world actingWorld
}

func (t actingTrack) Begin(site engine.Site) (task.Entry, error) {
	inner, err := t.Track.Begin(site)
	return actingEntry{inner, t.world, site}, err
}

type actingEntry struct {
	task.Entry
	world actingWorld
	site  engine.Site
}

func (e actingEntry) Act(_ context.Context, a task.Act, _ task.Perform) (value.Dict, error) {
	return e.world.act(call{e.site.Info, e.site.Host, max(0, a.Item-1), a.Attempt})
}

// lastMessage returns the msg of the last task that ended.
func (r record) lastMessage() string {
	for _, e := range slices.Backward(r.events) {
		if done, ok := e.(event.TaskDone); ok {
			return value.Str(done.Values.At("msg"))
		}
	}
	return ""
}

// shown returns every value that the events hold, as text.
func (r record) shown() string {
	var all []any
	for _, e := range r.events {
		switch e := e.(type) {
		case event.TaskDone:
			all = append(all, e.Values, e.Diff)
		case event.ItemDone:
			all = append(all, e.Values, e.Diff, e.Label)
		case event.Retry:
			all = append(all, e.Values, e.Diff)
		case event.Included:
			all = append(all, e.Label)
		case event.Message:
			all = append(all, e.Text)
		}
	}
	return value.Repr(all)
}
