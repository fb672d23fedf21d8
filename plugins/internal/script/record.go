package script

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/drover-run/drover/sdk/abi"
)

// A record shows a message's fields as attributes, each converted when it is first read.
// Where it leaves the script it is a dict.
type record struct {
	opaque
	fields []abi.Field
	values []starlark.Value
	frozen bool
}

// newRecord has the fields of m's reply, or else its others.
func newRecord(m abi.Message, reply bool) *record {
	r := &record{opaque: opaque(strings.ToLower(reflect.TypeOf(m).Elem().Name())), fields: fieldsOf(m, reply)}
	if reply {
		r.opaque += " reply"
		r.fields = append(r.fields, abi.Field{Name: "error", Pointer: &m.(abi.Op).Result().Err})
	}
	r.values = make([]starlark.Value, len(r.fields))
	return r
}

func (r *record) Attr(name string) (_ starlark.Value, err error) {
	name = unspelled(name)
	i := slices.IndexFunc(r.fields, func(f abi.Field) bool { return f.Name == name })
	if i < 0 {
		return nil, nil
	}
	if r.values[i] == nil {
		if r.values[i], err = get(r.fields[i].Pointer); err == nil && r.frozen {
			r.values[i].Freeze()
		}
	}
	return r.values[i], err
}

func (r *record) AttrNames() (names []string) {
	for _, f := range r.fields {
		names = append(names, spelled(f.Name))
	}
	return names
}

func (r *record) Freeze() {
	if r.frozen {
		return
	}
	r.frozen = true
	for _, v := range r.values {
		if v != nil {
			v.Freeze()
		}
	}
}

// Items implements [mapping]. A field that cannot be converted is its error.
func (r *record) Items() (items []starlark.Tuple) {
	for _, f := range r.fields {
		v, err := r.Attr(f.Name)
		if err != nil {
			v = opaque(err.Error())
		}
		items = append(items, starlark.Tuple{starlark.String(f.Name), v})
	}
	return items
}

// CompareSameType has two records equal if their fields are, as dicts would be.
func (r *record) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	other, ok := y.(*record)
	if !ok || op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("%s %s %s not implemented", r.Type(), op, y.Type())
	}
	return starlark.CompareDepth(op, r.tuple(), other.tuple(), depth)
}

func (r *record) tuple() (all starlark.Tuple) {
	for _, item := range r.Items() {
		all = append(all, item...)
	}
	return all
}

// String shows the fields as they came, so no change to them can make it endless.
func (r *record) String() string {
	var parts []string
	for _, f := range r.fields {
		if v, err := get(f.Pointer); err == nil {
			parts = append(parts, spelled(f.Name)+"="+v.String())
		}
	}
	return r.Type() + "(" + strings.Join(parts, ", ") + ")"
}
