package yamldata

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// A Layout says which lists and maps are written in brackets.
type Layout uint8

// The layouts.
const (
	Block      Layout = iota // only empty ones, as in to_nice_yaml
	FlowLeaves               // those that hold only scalars, as in to_yaml
	Flow                     // all
)

// Options are those of PyYAML's dump.
type Options struct {
	Indent   int // from 2 to 9; anything else means 2
	Width    int // the column after which lines fold; 0 means 80, and less means never
	Layout   Layout
	Style    byte // one of ' " | > for every scalar; 0 quotes only where it must
	Literal  bool // write strings of several lines as | blocks where they can be
	SortKeys bool

	ExplicitStart, ExplicitEnd bool // write --- and ...

	// Replace, if not nil, gives what to write for each value at any depth, such as a [Tagged].
	Replace func(v any) any
}

// Encode returns v as YAML, with the very bytes that PyYAML writes through
// libyaml, so that a file which Ansible wrote is found unchanged. The Go ports
// of libyaml indent and quote otherwise. A value that occurs twice is written
// out twice, where PyYAML would use an alias.
func Encode(v any, o Options) (string, error) {
	if o.Indent < 2 || o.Indent > 9 {
		o.Indent = 2
	}
	if o.Width < 0 {
		o.Width = math.MaxInt
	} else if o.Width <= 2*o.Indent {
		o.Width = 80
	}
	if o.Replace == nil {
		o.Replace = func(v any) any { return v }
	}
	e := encoder{Options: o, spaced: true, atMargin: true}
	if o.ExplicitStart {
		e.put("---")
	}
	e.node(v, place{margin: -1})
	if e.startLine(0); o.ExplicitEnd || e.keptBlankLines {
		e.put("...\n")
	}
	if e.err != nil {
		return "", e.err
	}
	return e.out.String(), nil
}

type encoder struct {
	Options
	out            strings.Builder
	column         int
	spaced         bool // what comes next needs no space before it
	atMargin       bool // the line has only indentation and the marks - ? :
	keptBlankLines bool // the latest block scalar was marked +, so the document gets an end marker
	err            error
}

// A place is where a node stands.
type place struct {
	margin    int // its container's indentation, or -1
	depth     int
	inFlow    bool
	inMap     bool // its container is a map
	simpleKey bool // it is a key without a ?, and so must stay on one line
}

// put writes text, with a space before it unless there is one.
func (e *encoder) put(text string) {
	if !e.spaced {
		e.attach(" ")
	}
	e.attach(text)
}

// attach writes text directly after what came before.
func (e *encoder) attach(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
	e.spaced, e.atMargin = false, false
}

// startLine moves to a margin, on a new line unless this one is still free.
func (e *encoder) startLine(margin int) {
	if !e.atMargin || e.column > margin || e.column == margin && !e.spaced {
		e.lineBreak('\n')
	}
	e.out.WriteString(strings.Repeat(" ", margin-e.column))
	e.column, e.spaced, e.atMargin = margin, true, true
}

func (e *encoder) lineBreak(r rune) {
	e.out.WriteRune(r)
	e.column, e.spaced, e.atMargin = 0, true, true
}

// entryMark starts a line with - or ? or :, after which a nested block may begin.
func (e *encoder) entryMark(mark string, margin int) {
	e.startLine(margin)
	e.attach(mark)
	e.atMargin = true
}

// inside returns the place of what a node at p holds, or of its further lines.
func (e *encoder) inside(p place, flow bool) place {
	margin := max(p.margin, 0) + e.Indent
	if p.margin < 0 && !flow {
		margin = 0
	}
	return place{margin: margin, depth: p.depth + 1, inFlow: flow}
}

func (e *encoder) node(v any, p place) {
	v = e.Replace(v)
	switch d, isMap := v.(value.Dict); {
	case e.err != nil:
	case p.depth > MaxDepth:
		e.err = fmt.Errorf("the value nests more than %d deep", MaxDepth)
	case e.out.Len() > value.MaxText:
		e.err = value.ErrTooMuchText
	case isMap:
		e.dict(d, p)
	default:
		if items, isList := value.List(v); isList {
			e.list(items, p)
		} else {
			e.scalar(v, p)
		}
	}
}

func isContainer(v any) bool {
	_, isList := value.List(v)
	_, isMap := v.(value.Dict)
	return isList || isMap
}

// flows decides on brackets for a container of these keys and values.
func (e *encoder) flows(parts []any, p place) bool {
	return p.inFlow || len(parts) == 0 || e.Layout == Flow ||
		e.Layout == FlowLeaves && e.Style == 0 && !slices.ContainsFunc(parts, e.takesLines)
}

func (e *encoder) takesLines(v any) bool {
	v = e.Replace(v)
	_, tagged := v.(Tagged)
	return tagged || isContainer(v)
}

func (e *encoder) openFlow(bracket string) {
	e.put(bracket)
	e.spaced = true
}

func (e *encoder) nextInFlow(i, margin int) {
	if i > 0 {
		e.attach(",")
	}
	if e.column > e.Width {
		e.startLine(margin)
	}
}

func (e *encoder) list(items []any, p place) {
	in := e.inside(p, e.flows(items, p))
	if in.inFlow {
		e.openFlow("[")
		defer e.attach("]")
	} else if p.inMap && !e.atMargin {
		in.margin = p.margin // the dashes line up with their key
	}
	for i, item := range items {
		if in.inFlow {
			e.nextInFlow(i, in.margin)
		} else {
			e.entryMark("-", in.margin)
		}
		e.node(item, in)
	}
}

func (e *encoder) dict(d value.Dict, p place) {
	parts := make([]any, 0, 2*d.Len())
	for _, key := range e.keys(d) {
		parts = append(parts, key, d.At(key))
	}
	in := e.inside(p, e.flows(parts, p))
	if in.inMap = true; in.inFlow {
		e.openFlow("{")
		defer e.attach("}")
	}
	for i := 0; i < len(parts); i += 2 {
		if in.inFlow {
			e.nextInFlow(i, in.margin)
		} else {
			e.startLine(in.margin)
		}
		e.key(parts[i], in)
		e.node(parts[i+1], in)
	}
}

// keys leaves keys that have no order as they are, like PyYAML.
func (e *encoder) keys(d value.Dict) []any {
	ordered := e.SortKeys
	sorted := slices.SortedStableFunc(slices.Values(d.Keys()), func(a, b any) int {
		order, err := value.Compare(a, b)
		ordered = ordered && err == nil
		return order
	})
	if !ordered {
		return d.Keys()
	}
	return sorted
}

// key writes a key and its colon.
func (e *encoder) key(key any, p place) {
	const longestSimple = 128
	text := value.Str(key)
	p.simpleKey = !isContainer(key) && len(text) <= longestSimple && !strings.ContainsFunc(text, isBreak)
	switch {
	case p.simpleKey:
		e.node(key, p)
		e.attach(":")
	case p.inFlow:
		e.put("?")
		e.node(key, p)
		e.nextInFlow(0, p.margin)
		e.put(":")
	default:
		e.entryMark("?", p.margin)
		e.node(key, p)
		e.entryMark(":", p.margin)
	}
}
