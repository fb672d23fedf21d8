package conform

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/sdk/abi"
)

// This file holds the trials of lookups, inventories and callbacks.

// usual are the trials that the three kinds share, given one use of a plugin.
func (k *kit) usual(args value.Dict, use func(context.Context, hostfuncs.Use) error) []trial {
	return []trial{
		k.offline("a first use", willing, args, false, use),
		k.offline("servers and programs say no", refusing, args, false, use),
		k.offline("requests and programs fail", broken, args, false, use),
		k.offline("in check mode", willing, args, true, use),
	}
}

func (k *kit) offline(name string, a answers, args value.Dict, check bool, use func(context.Context, hostfuncs.Use) error) trial {
	return trial{name, a, func(ctx context.Context) error {
		k.stage.offline = true
		err := use(ctx, hostfuncs.Use{Args: args, Check: check})
		k.stage.engaged = k.stage.engaged || err == nil
		return err
	}}
}

func (k *kit) lookupTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	lookup := k.module.Lookup(d.Name)
	of := func(terms ...any) func(context.Context, hostfuncs.Use) error {
		return func(ctx context.Context, u hostfuncs.Use) error {
			_, _, err := lookup.Find(ctx, terms, u)
			return err
		}
	}
	on := func(name string, terms ...any) trial { return k.offline(name, willing, args, false, of(terms...)) }
	return slices.Values(append(k.usual(args, of(sampleName)),
		on("no term"),
		on("an empty term", ""),
		on("a term beyond ASCII", "Žluťoučký 馬 🐎"),
		on("a term that is not UTF-8", "\xff\x00"),
		on("a number", 42),
		on("none", nil),
		on("a list and a dict", []any{1, "two"}, value.DictOf("name", sampleName)),
		on("many terms", slices.Repeat([]any{sampleName}, 200)...),
	))
}

func (k *kit) inventoryTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	inventory := k.module.Inventory(d.Name)
	return slices.Values(k.usual(args, func(ctx context.Context, u hostfuncs.Use) error {
		_, _, err := inventory.List(ctx, u)
		return err
	}))
}

func (k *kit) callbackTrials(d *abi.Declaration, args value.Dict) iter.Seq[trial] {
	callback := k.module.Callback(d.Name)
	through := func(events []event.Event, edit func(value.Dict) value.Dict) func(context.Context, hostfuncs.Use) error {
		return func(ctx context.Context, u hostfuncs.Use) error {
			feed, now := hostfuncs.NewFeed(), k.stage.Now()
			for _, e := range events {
				name, data := output.Fields(e, false)
				feed.Add(name, now, edit(data), false)
			}
			feed.Add("x_novelty", now, value.DictOf("x_novelty", 1), false)
			feed.Add("end", now, value.DictOf("exit", problem.ExitError), true)
			feed.End()
			return callback.Watch(ctx, feed, u)
		}
	}
	whole := func(data value.Dict) value.Dict { return data }
	bare := func(data value.Dict) value.Dict { return data.Delete("result", "diff", "label") }
	on := func(name string, use func(context.Context, hostfuncs.Use) error) trial {
		return k.offline(name, willing, args, false, use)
	}
	return slices.Values(append(k.usual(args, through(sampleRun(), whole)),
		on("a run that ends before its first play", through(nil, whole)),
		on("results that are left out", through(sampleRun(), bare)),
		on("many events at once", through(slices.Repeat(sampleRun(), 100), whole)),
	))
}

// sampleRun has a task that ends in each way, with a message of each awkward sort.
func sampleRun() []event.Event {
	task, host := &event.Task{Step: "\x01", Name: "Žluťoučký 馬", Action: "command"}, sampleName
	events := []event.Event{event.PlayStart{Name: sampleName, Strategy: "linear", Forks: 5, Hosts: []string{host}}}
	for status, msg := range []any{
		event.OK: nil, event.Changed: "\xff\x00", event.Skipped: strings.Repeat("sample ", 100), event.Failed: []any{1, "two"}, event.Unreachable: "no route",
	} {
		result := event.Result{Task: task, Host: host, Status: event.Status(status), Values: value.DictOf("msg", msg)}
		events = append(events, event.TaskStart{Task: task, Host: host}, event.Retry{Result: result, Left: 1},
			event.ItemDone{Result: result, Label: msg}, event.TaskDone{Result: result, Took: time.Second})
	}
	return append(events,
		event.Included{Task: task, Name: sampleName, Hosts: []string{host}},
		event.Notified{Handler: sampleName, Host: host},
		event.Message{Level: event.Warning, Text: sampleName},
		event.Halted{Reason: sampleName},
		event.Recap{Hosts: []event.Tally{{Host: host, OK: 2, Changed: 1, Failed: 1, Unreachable: 1, Skipped: 1}}},
	)
}
