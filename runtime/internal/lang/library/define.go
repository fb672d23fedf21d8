package library

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A definition is one function under one or more names.
type definition struct {
	names     string
	signature string
	run       func(*call) any
}

// readiness is how far an argument is evaluated before a function sees it.
type readiness uint8

const (
	plain   readiness = iota // all the way down
	lazy                     // defined, but its parts are evaluated only if they are read
	unknown                  // as lazy, and it may be undefined
)

// define makes a Func from a definition. A signature lists parameters as Python
// does, with defaults in JSON and a bare * or ** for further arguments. A
// leading ~ marks one as [lazy], and a leading ? as [unknown]:
//
//	~value, linecount, ~fill_with=null
func (l *library) define(d definition) *lang.Func {
	f := &lang.Func{}
	var params []readiness
	var rest, named readiness
	for word := range strings.SplitSeq(d.signature, ", ") {
		ready := readiness(strings.IndexByte("~?", word[0]) + 1)
		f.Raw = f.Raw || ready != plain
		switch name, fallback, optional := strings.Cut(strings.TrimLeft(word, "~?"), "="); name {
		case "*":
			f.Rest, rest = true, ready
		case "**":
			f.Named, named = true, ready
		default:
			p := lang.Param{Name: name, Required: !optional}
			if optional {
				p.Default = mustDecode(fallback)
			}
			f.Params, params = append(f.Params, p), append(params, ready)
		}
	}
	f.Run = func(raw *lang.Call) (any, error) {
		c := &call{Call: raw, lib: l, params: f.Params}
		if f.Raw {
			c.prepare(params, rest, named)
		}
		if c.err != nil {
			return nil, c.err
		}
		result := d.run(c)
		if c.err != nil {
			return nil, c.err
		}
		return result, nil
	}
	return f
}

func mustDecode(text string) any {
	v, err := pyjson.Decode([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("library: default %s: %v", text, err))
	}
	return v
}

// prepare brings the arguments of a raw call to the readiness that each needs.
func (c *call) prepare(params []readiness, rest, named readiness) {
	ready := func(v any, want readiness) any {
		switch want {
		case plain:
			return c.force(v)
		case lazy:
			return c.defined(v)
		}
		return v
	}
	for i, want := range params {
		c.Args[i] = ready(c.Args[i], want)
	}
	for i, v := range c.Rest {
		c.Rest[i] = ready(v, rest)
	}
	for name, v := range c.Named.All() {
		c.Named = c.Named.Set(name, ready(v, named))
	}
}
