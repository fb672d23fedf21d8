package task

import (
	"context"
	"iter"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Items are what a loop goes over, and the names that it gives them.
type Items struct {
	list              []any
	marked            []any // list, with its marks
	name, indexName   any   // strings, boxed once
	extended, withAll bool
	secret            bool // the list was made from one
}

// An Item is one element of a loop. The zero Item stands for no loop.
type Item struct {
	of    *Items
	Index int
}

// Items evaluates the loop of a task or block. Action is "" for a block.
func (r *Runner) Items(ctx context.Context, t *playbook.Task, scope lang.Scope) (*Items, error) {
	e := Evaluator{Context: ctx, Lang: r.Lang, Scope: scope, Pos: t.Pos}
	items := &Items{
		name:     e.Text("loop_var", t.Loop.Var, "item"),
		extended: e.Bool("extended", t.Loop.Extended, false),
		withAll:  e.Bool("extended_allitems", t.Loop.ExtendedAllItems, true),
	}
	if name := e.Text("index_var", t.Loop.IndexVar, ""); name != "" {
		items.indexName = name
	}
	if e.Err != nil {
		return nil, e.Err
	}

	var list any
	var err error
	if t.Loop.With != "" {
		list, err = r.Lang.Query(ctx, t.Loop.With, t.Loop.Items, lang.Bind(scope, lookup.FolderVariable, folder(t)))
	} else {
		list, err = r.Lang.EvalMarked(ctx, t.Loop.Items, scope)
	}
	if err != nil {
		return nil, problem.Locate(t.Pos, err)
	}
	items.secret = secret.Touched(ctx)
	var ok bool
	if items.list, ok = value.List(lang.Plain(list)); !ok {
		return nil, problem.At(t.Pos, "The `loop` value must resolve to a 'list', not '%s'.", value.TypeName(list)).
			Fix("give a list; dict2items makes one of a dict, and query() of a lookup")
	}
	items.marked, _ = value.List(lang.Parts(list))
	return items, nil
}

// folder is where with_first_found looks on behalf of a task.
func folder(t *playbook.Task) string {
	if t.Action == nil {
		return lookup.Folder("")
	}
	return lookup.Folder(t.Action.Name)
}

// Len returns the number of items.
func (s *Items) Len() int { return len(s.list) }

// At returns one item.
func (s *Items) At(i int) Item { return Item{s, i} }

// Looped reports whether there is a loop at all.
func (i Item) Looped() bool { return i.of != nil }

// number counts items from 1, and is 0 without a loop.
func (i Item) number() int {
	if i.of == nil {
		return 0
	}
	return i.Index + 1
}

// Value returns the list's element, or nil without a loop.
func (i Item) Value() any {
	if i.of == nil {
		return nil
	}
	return i.of.list[i.Index]
}

// Layer returns the variables that the item sets.
func (i Item) Layer(pos problem.Pos) vars.Layer {
	var layer vars.Layer
	for name, v := range i.variables() {
		layer.Put(value.Str(name), vars.Var{Value: v, Pos: pos})
	}
	if i.Looped() && i.of.secret {
		layer.Conceal()
	}
	return layer
}

func (i Item) variables() iter.Seq2[any, any] {
	return func(yield func(name, v any) bool) {
		s := i.of
		_ = s != nil && yield(s.name, s.marked[i.Index]) && yield("ansible_loop_var", s.name) &&
			(s.indexName == nil || yield(s.indexName, i.Index) && yield("ansible_index_var", s.indexName)) &&
			(!s.extended || yield("ansible_loop", i.position()))
	}
}

func (i Item) position() value.Dict {
	list, at := i.of.list, i.Index
	b := value.NewBuilder(10)
	b.SetAll(value.DictOf(
		"index", at+1, "index0", at, "first", at == 0, "last", at == len(list)-1,
		"length", len(list), "revindex", len(list)-at, "revindex0", len(list)-at-1))
	if i.of.withAll {
		b.Set("allitems", list)
	}
	if at+1 < len(list) {
		b.Set("nextitem", list[at+1])
	}
	if at > 0 {
		b.Set("previtem", list[at-1])
	}
	return b.Dict()
}

// An itemScope is the one layer that an item adds to its task's scope.
type itemScope struct {
	item  Item
	outer lang.Scope
}

func (s *itemScope) Lookup(name string) (any, bool) {
	if name == s.item.of.name {
		return s.item.of.marked[s.item.Index], true
	}
	if name == s.item.of.indexName || strings.HasPrefix(name, "ansible_") {
		for key, v := range s.item.variables() {
			if key == name {
				return v, true
			}
		}
	}
	return s.outer.Lookup(name)
}

func (s *itemScope) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range s.item.variables() {
			if !yield(value.Str(name)) {
				return
			}
		}
		s.outer.Names()(yield)
	}
}
