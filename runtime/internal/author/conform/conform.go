// Package conform tests a plugin module against the rules of sdk/ABI.md. [Check]
// puts each of its plugins through trials on a simulated fleet and a virtual
// clock. Nothing that a guest asks for reaches a host, the network or a program.
package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/plugins"
	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/sdk/abi"
)

// Options say what to test, and how.
type Options struct {
	Store store.Options
	Only  string        // one plugin's name; "" for all
	Args  value.Dict    // for the plugins that declare them, in place of made-up ones
	Time  time.Duration // for each entry into the guest; zero for the ABI's limit
}

// A Verdict is how one plugin did, or the module as a whole.
type Verdict struct {
	Subject string // such as "strategy canary"
	Trials  int    // that it passed
	// If it broke a rule: which, in what trial, and how.
	Rule, Trial string
	Args        value.Dict
	Err         error
	Notes       []string // what the trials could not reach, or found doubtful
}

// The rules that the kit judges itself. The sandbox judges the rest.
const (
	manifestRule = "manifest"
)

// A breach is an error that breaks one of those.
type breach struct {
	error
	rule string
}

// A trial runs a plugin in one situation. An error that breaks no rule is a
// plugin's right.
type trial struct {
	name    string
	answers answers
	run     func(ctx context.Context) error
}

// A kit is one module under test.
type kit struct {
	Options
	stage  *stage
	module *hostfuncs.Module
	dir    string // the controller's files, as far as guests know
}

// Builtin reports whether source names one of the built-in modules.
func Builtin(source string) bool {
	return slices.Contains([]plugins.Module{plugins.Core, plugins.Extras}, plugins.Module(source))
}

// Check tests the module in a file, or a built-in one, and reports on each plugin.
// An error is why it could not.
func Check(ctx context.Context, source string, o Options, report func(Verdict)) error {
	k := &kit{Options: o, stage: new(stage)}
	options, err := k.moduleOptions(source)
	if err != nil {
		return err
	}
	options.Interpreter, options.File = store.NewInterpreter(options), source
	defer options.Interpreter.Close()
	manifest, err := k.describe(ctx, source, options)
	if rule := ruleOf(err); rule != "" {
		report(Verdict{Subject: "module " + options.Name, Rule: rule, Trial: "loading", Err: err})
		return nil
	} else if err != nil {
		return err
	}
	options.Grants, options.Manifest = grant.Asks(manifest), func() (*abi.Manifest, error) { return manifest, nil }
	k.module = hostfuncs.NewModule(options)
	defer k.module.Close()
	chosen, err := k.choose(manifest.Plugins)
	if err != nil {
		return err
	}
	if k.dir, err = sampleFolder(); err != nil {
		return err
	}
	defer os.RemoveAll(k.dir)
	for _, d := range chosen {
		verdict := k.judge(ctx, &d)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		report(verdict)
	}
	return nil
}

// describe returns the manifest, if a project could take the module in.
func (k *kit) describe(ctx context.Context, source string, o hostfuncs.Options) (*abi.Manifest, error) {
	module := hostfuncs.NewModule(o)
	defer module.Close()
	manifest, err := module.Manifest()
	if err != nil || o.Builtin {
		return manifest, err
	}
	if _, err := store.Examine(ctx, source, k.Store); err != nil {
		return nil, breach{err, manifestRule}
	}
	return manifest, nil
}

func (k *kit) moduleOptions(source string) (o hostfuncs.Options, err error) {
	o = hostfuncs.Options{CacheDir: k.Store.CacheDir, Log: k.log, Time: k.Time, Simulation: k.stage, Probe: true}
	if builtin := plugins.Module(source); Builtin(source) {
		o.Name, o.Code, o.Builtin = source, builtin.Code, true
		o.Hash, err = builtin.Sources()
		return o, err
	}
	module, err := parcel.Read(source)
	if err != nil {
		return o, err
	}
	name, _ := module.Label()
	o.Name, o.Hash, o.Code = cmp.Or(name, "unnamed"), module.SHA256, func() ([]byte, error) { return module.Code, nil }
	return o, nil
}

// log shows what the sandbox says, and what guests do only under -v.
func (k *kit) log(_ abi.Level, from, text string) {
	m := event.Message{Level: event.Detail, From: from, Text: text}
	if from == "" {
		m.Level = event.Notice
	}
	if k.Store.Log != nil {
		k.Store.Log(m)
	}
}

// choose returns the plugins to test, and checks that the options apply to them.
func (k *kit) choose(all []abi.Declaration) (chosen []abi.Declaration, _ error) {
	var names []string
	for _, d := range all {
		if names = append(names, abi.ShortName(d.Name)); k.Only == "" || k.Only == d.Name || k.Only == abi.ShortName(d.Name) {
			chosen = append(chosen, d)
		}
	}
	if len(chosen) == 0 {
		return nil, problem.New("the module has no plugin %q", k.Only).Fix(`"drover plugin inspect" lists its plugins`).Suggest(k.Only, slices.Values(names))
	}
	for name := range k.Args.All() {
		if !slices.ContainsFunc(chosen, func(d abi.Declaration) bool { return takes(&d, name) }) {
			return nil, problem.New("no plugin under test takes the argument %s from --arg", value.Repr(name)).
				Fix("give a declared name; files, templates and destinations are always the kit's own")
		}
	}
	return chosen, nil
}

// judge runs a plugin's trials, up to the first that breaks a rule.
func (k *kit) judge(ctx context.Context, d *abi.Declaration) Verdict {
	v := Verdict{Subject: string(d.Kind) + " " + abi.ShortName(d.Name)}
	trials := map[abi.Kind]func(*abi.Declaration, value.Dict) iter.Seq[trial]{
		abi.Action: k.actionTrials, abi.Strategy: k.strategyTrials, abi.Connection: k.connectionTrials, abi.Filter: k.filterTrials,
		abi.Lookup: k.lookupTrials, abi.Inventory: k.inventoryTrials, abi.Callback: k.callbackTrials,
	}[d.Kind]
	k.stage.notes, k.stage.engaged = nil, false
	var refusal error
	for args := range k.attempts(d) {
		v.Trials = 0
		var first error
		for t := range trials(d, args) {
			err := k.stage.play(ctx, t)
			if v.Rule = ruleOf(err); v.Rule != "" {
				v.Trial, v.Args, v.Err, v.Notes = t.name, args, err, k.stage.notes
				return v
			}
			v.Trials, first = v.Trials+1, cmp.Or(first, err)
		}
		if k.stage.engaged || first == nil {
			v.Notes = k.stage.notes
			return v
		}
		refusal = cmp.Or(refusal, first)
	}
	cause, _, _ := strings.Cut(refusal.Error(), "\n")
	v.Notes = k.stage.notes
	v.Notes = append(v.Notes, fmt.Sprintf("it got no further than %.200q; --arg gives it other arguments", cause))
	return v
}

func ruleOf(err error) string {
	if b, ok := errors.AsType[breach](err); ok {
		return b.rule
	}
	return hostfuncs.BrokenRule(err)
}
