// Package callback hands a run's events to the callback plugins that are enabled. Call
// [Start], then [Relay.Print] for each event, and [Relay.Finish] once.
//
// The run only ever appends to a list. One goroutine turns that into each callback's feed,
// and each callback has another, so none can hold up the run or the others. Whatever goes
// wrong with one is a warning.
package callback

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// A Relay is the callbacks of one run.
type Relay struct {
	project  *project.Project
	watchers []*watcher
	abandon  context.CancelFunc
	wake     chan struct{}

	mu    sync.Mutex
	inbox []stamped

	logging sync.Mutex
	log     func(event.Message) // nil once the run has returned
}

// A stamped event is one of the run's, or if it is nil, the run's end.
type stamped struct {
	event.Event
	at   time.Time
	exit int
}

type watcher struct {
	name string
	feed *hostfuncs.Feed
	done chan struct{}
}

// Start begins to load the callbacks of those names, and returns at once.
func Start(ctx context.Context, p *project.Project, names []string, check bool, log func(event.Message)) *Relay {
	r := &Relay{project: p, log: log, wake: make(chan struct{}, 1)}
	ctx, r.abandon = context.WithCancel(ctx)
	for _, name := range names {
		w := &watcher{name, hostfuncs.NewFeed(), make(chan struct{})}
		r.watchers = append(r.watchers, w)
		go func() {
			defer close(w.done)
			defer w.feed.Close()
			if err := r.watch(ctx, w, check); err != nil && ctx.Err() == nil {
				r.warn("the run goes on without the callback %s: %v", name, err)
			}
		}()
	}
	go r.pump()
	return r
}

func (r *Relay) watch(ctx context.Context, w *watcher, check bool) error {
	options, err := r.project.CallbackOptions(ctx, w.name)
	if err != nil {
		return err
	}
	plugins, err := r.project.OwnPlugins(r.say)
	if err != nil {
		return err
	}
	defer plugins.Close()
	plugin, ok := plugins.Callback(w.name)
	if !ok {
		return errors.New("its module has been removed")
	}
	return plugin.Watch(ctx, w.feed, hostfuncs.Use{Args: options, Check: check})
}

// Print takes one of the run's events.
func (r *Relay) Print(e event.Event) { r.post(stamped{Event: e}) }

func (r *Relay) post(e stamped) {
	e.at = time.Now()
	r.mu.Lock()
	r.inbox = append(r.inbox, e)
	r.mu.Unlock()
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// pump runs no guest and waits for nothing but events, so the inbox stays short.
func (r *Relay) pump() {
	for range r.wake {
		r.mu.Lock()
		events := r.inbox
		r.inbox = nil
		r.mu.Unlock()
		for _, e := range events {
			name, data := r.describe(e)
			for _, w := range r.watchers {
				if name != "" {
					w.feed.Add(name, e.at, data, name == "halted" || name == "account" || name == "recap" || name == "end")
				}
				if e.Event == nil {
					w.feed.End()
				}
			}
			if e.Event == nil {
				return
			}
		}
	}
}

// describe returns an event as a callback may see it, or no name if it may not. A mask
// cannot find a secret that has been encoded, so what a task made of one is left out.
func (r *Relay) describe(e stamped) (name string, data value.Dict) {
	withheld := false
	switch e := e.Event.(type) {
	case event.Output:
		return "", data
	case event.TaskDone:
		withheld = e.Secret
	case event.ItemDone:
		withheld = e.Secret
	case event.Retry:
		withheld = e.Secret
	}
	if e.Event == nil {
		return "end", value.DictOf("exit", e.exit)
	}
	switch name, data = output.Fields(e.Event, false); {
	case withheld:
		data = data.Delete("result", "diff", "label").Set("omitted", "the task read a secret, or has no_log")
	case name == "included":
		data = data.Delete("label")
	}
	if r.project.Settings.ShowSecrets { // that is for the operator's own screen
		data, _ = r.project.Reader.Secrets().Result(data)
	}
	return name, data
}

// Finish tells the callbacks that the run has ended, and waits for them for as long as
// callback_timeout allows, or until ctx ends.
func (r *Relay) Finish(ctx context.Context, exit int) {
	r.post(stamped{exit: exit})
	limit := r.project.Settings.CallbackTimeout
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, w := range r.watchers {
		select {
		case <-w.done:
		case <-ctx.Done():
		}
		select {
		case <-w.done:
		default:
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				r.warn("%v", problem.New("the callback %s had not finished %v after the run, and was stopped", w.name, limit).Fix("to wait longer, raise callback_timeout"))
			}
		}
		if n := w.feed.Dropped(); n > 0 {
			r.warn("the callback %s fell behind, and missed %d events", w.name, n)
		}
	}
	r.abandon()
	r.logging.Lock()
	defer r.logging.Unlock()
	r.log = nil
}

func (r *Relay) warn(format string, args ...any) {
	r.say(event.Message{Level: event.Warning, Text: fmt.Sprintf(format, args...)})
}

func (r *Relay) say(m event.Message) {
	r.logging.Lock()
	defer r.logging.Unlock()
	if m.Text = r.project.Mask().Text(m.Text); r.log != nil {
		r.log(m)
	}
}
