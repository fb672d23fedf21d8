// Package library holds the filters and tests of Jinja and ansible.builtin that
// run in the core, and joins them to the lookups and the Wasm filters. Call
// [New] once; goroutines may share the result.
//
// A function is a row in a table, which gives its names and its signature (see
// [define]), and a Go function of one [call].
package library

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// Options connect a library to the world.
type Options struct {
	Lookups   map[string]*lang.Func // by short name
	Plugins   lang.Library          // the Wasm filters and lookups; may be nil
	Secrets   func() *secret.Set    // the run's; by default a set of its own
	VaultSalt string                // for the vault filter; random if empty
	Now       func() time.Time      // the real clock if nil
	Rand      *rand.Rand            // for unseeded choices and salts; securely seeded if nil
}

type library struct {
	Options
	dice  dice
	funcs func() [3]map[string]*lang.Func // by lang.Kind
}

// New returns every filter, test and lookup.
func New(o Options) lang.Library {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Secrets == nil {
		o.Secrets = sync.OnceValue(func() *secret.Set { return new(secret.Set) })
	}
	l := &library{Options: o, dice: dice{source: o.Rand}}
	l.funcs = sync.OnceValue(func() [3]map[string]*lang.Func {
		return [3]map[string]*lang.Func{
			lang.Filter: l.index(lang.Filter, logicFilters, listFilters, selectFilters, orderFilters, setFilters, tupleFilters,
				dictFilters, numberFilters, textFilters, wrapFilters, htmlFilters, regexFilters, formatFilters,
				timeFilters, randomFilters, fileFilters, secretFilters),
			lang.Test:   l.index(lang.Test, typeTests, valueTests, resultTests, regexTests, fileTests, addressTests),
			lang.Lookup: o.Lookups,
		}
	})
	return l
}

func (l *library) index(kind lang.Kind, tables ...[]definition) map[string]*lang.Func {
	funcs := map[string]*lang.Func{}
	for _, d := range slices.Concat(tables...) {
		f := l.define(d)
		for name := range strings.FieldsSeq(d.names) {
			funcs[name] = f
		}
		name, _, _ := strings.Cut(d.names, " ")
		f.Sealed = slices.Contains(takesCiphertext, name)
		if kind == lang.Filter && slices.Contains(inheritsEscape, name) {
			lang.Inheriting(f)
		}
		if slices.Contains(readsFiles, name) {
			f.Run = lang.Outside(name, f.Run)
		}
	}
	return funcs
}

// Find looks among the plugins first. One has a name of the core's only if the project
// pinned it before the core had that name.
func (l *library) Find(kind lang.Kind, name string) (*lang.Func, bool) {
	name, _ = fqcn.CutLegacy(name)
	if l.Plugins != nil {
		if f, ok := l.Plugins.Find(kind, name); ok {
			return f, true
		}
	}
	f, ok := l.funcs()[kind][fqcn.Bare(name)]
	return f, ok
}

func (l *library) Names(kind lang.Kind) iter.Seq[string] {
	names := slices.Collect(maps.Keys(l.funcs()[kind]))
	if l.Plugins != nil {
		names = slices.AppendSeq(names, l.Plugins.Names(kind))
	}
	return slices.Values(names)
}
