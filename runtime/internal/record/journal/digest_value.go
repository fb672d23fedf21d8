package journal

import (
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// With mixes in all of a value, evaluated or as written. Journals store the result,
// so it must stay the same from release to release.
func (d Digest) With(v any) Digest {
	left := allowance{parts: maxWalkedParts, bytes: maxWalkedBytes}
	if walked := d.walk(v, &left); !left.spent() {
		return walked
	}
	return d.text("large").number(uint64(digestLarge(v)))
}

// The most that is walked part by part. By holding one list many times, as YAML's
// aliases do, a small value can stand for more than any walk could finish.
const (
	maxWalkedParts = 1 << 20
	maxWalkedBytes = 1 << 28
)

// An allowance is what a walk may still read.
type allowance struct{ parts, bytes int }

func (a *allowance) spent() bool { return a.parts < 0 || a.bytes < 0 }

// walk mixes in each part of v in turn. Its result means nothing once left is spent.
func (d Digest) walk(v any, left *allowance) Digest {
	left.parts--
	v = lang.Plain(v)
	if text, ok := v.(string); ok {
		left.bytes -= len(text)
	}
	if left.spent() {
		return d
	}
	switch v := lang.Parts(v).(type) {
	case value.Tuple:
		return d.walk([]any(v), left)
	case []any:
		for _, item := range v {
			d = d.walk(item, left)
		}
		return d.text("list").number(uint64(len(v)))
	case value.Dict:
		for key, item := range v.All() {
			d = d.walk(key, left).walk(item, left)
		}
		return d.text("dict").number(uint64(v.Len()))
	case vars.Layer:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			d = d.text(name).walk(v[name].Value, left)
		}
		return d
	}
	return d.leaf(v)
}

// leaf mixes in a value that has no parts.
func (d Digest) leaf(v any) Digest {
	switch v := v.(type) {
	case string:
		return d.text(v)
	case int:
		return d.text("int").number(uint64(v))
	case float64:
		return d.text("float").number(math.Float64bits(v))
	case nil, bool, value.Big, value.Time:
		return d.text(value.TypeName(v)).text(value.Str(v))
	case *lang.Template:
		return d.text("template").text(v.Source())
	}
	return d
}

// digestLarge makes a digest from those of v's parts, and works out that of a shared
// part only once. Equal values get the same, whichever parts they share. It keeps its
// own stack, since a loop can nest a list deeper than Go can recurse.
func digestLarge(v any) Digest {
	type open struct {
		id   any
		sum  Digest
		rest []any
	}
	known := map[any]Digest{}
	stack := []open{{sum: digestBasis, rest: []any{v}}}
	for {
		top := &stack[len(stack)-1]
		if len(top.rest) == 0 {
			if stack = stack[:len(stack)-1]; len(stack) == 0 {
				return top.sum
			}
			outer := &stack[len(stack)-1]
			known[top.id], outer.sum = top.sum, outer.sum.number(uint64(top.sum))
			continue
		}
		part := lang.Parts(lang.Plain(top.rest[0]))
		top.rest = top.rest[1:]
		if id := identity(part); id == nil {
			top.sum = top.sum.number(uint64(digestBasis.leaf(part)))
		} else if sum, ok := known[id]; ok {
			top.sum = top.sum.number(uint64(sum))
		} else {
			sum, parts := takeApart(part)
			stack = append(stack, open{id, sum, parts})
		}
	}
}

// identity returns a map key that only v and its copies have, or nil if v is too small
// to be worth remembering. Values never change, so their place in memory will do.
func identity(v any) any {
	const longText = 256
	type extent struct {
		kind   reflect.Kind
		start  any
		length int
	}
	switch v := v.(type) {
	case string:
		if len(v) < longText {
			return nil
		}
	case value.Dict, *lang.Template:
		return v
	case []any, value.Tuple, vars.Layer:
	default:
		return nil
	}
	held := reflect.ValueOf(v)
	return extent{held.Kind(), held.UnsafePointer(), held.Len()}
}

// takeApart returns the digest of what v is besides its parts, and those parts.
func takeApart(v any) (_ Digest, parts []any) {
	switch v := v.(type) {
	case value.Tuple:
		return takeApart([]any(v))
	case []any:
		return digestBasis.text("list").number(uint64(len(v))), v
	case value.Dict:
		for key, item := range v.All() {
			parts = append(parts, key, item)
		}
	case vars.Layer:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name, v[name].Value)
		}
	default:
		return digestBasis.leaf(v), nil
	}
	return digestBasis.text("dict").number(uint64(len(parts))), parts
}
