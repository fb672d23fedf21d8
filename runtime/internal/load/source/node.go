package source

import (
	"iter"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Kind is the shape of a [Node].
type Kind = yamldata.Kind

// The shapes.
const (
	Scalar = yamldata.Scalar
	List   = yamldata.List
	Map    = yamldata.Map
)

// A Tag says how a scalar is to be read.
type Tag uint8

// The tags.
const (
	Plain Tag = iota // text may hold templates
	Raw              // !unsafe or { raw = }: never evaluated. Everything inside a Raw container is Raw.
	Expr             // !expr: a native expression
	Vault            // !vault or { vault = }: Scalar is the ciphertext
)

// Tagged is the value of text with a tag, from a Reader that has no engine.
type Tagged struct {
	Tag  Tag
	Text string
}

// A Node is a part of a file, as written. It never changes, and YAML's aliases
// share one.
type Node struct {
	Pos    problem.Pos
	Syntax lang.Syntax
	Kind   Kind
	Tag    Tag
	Scalar any
	Items  []*Node
	Fields []Field // in the file's order

	reader                    *Reader
	once, marking, concealing sync.Once
	value, marked, concealed  any
}

// A Field is one entry of a map. Its Pos is the key's.
type Field struct {
	Key any
	Pos problem.Pos
	*Node
}

// Name returns the key as text.
func (f Field) Name() string { return value.Str(f.Key) }

// Field returns the value under a key, or nil if n is nil or has no such key.
func (n *Node) Field(name string) *Node {
	if n != nil {
		for _, f := range n.Fields {
			if key, ok := f.Key.(string); ok && key == name {
				return f.Node
			}
		}
	}
	return nil
}

// Names yields a map's keys as text.
func (n *Node) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range n.Fields {
			if !yield(f.Name()) {
				return
			}
		}
	}
}

// Null reports whether n is absent or null.
func (n *Node) Null() bool { return n == nil || n.Kind == Scalar && n.Scalar == nil }

// Text returns a string as written. An expression or a secret is not one.
func (n *Node) Text() (string, bool) {
	if n == nil || n.Tag == Expr || n.Tag == Vault {
		return "", false
	}
	text, ok := n.Scalar.(string)
	return text, ok
}

// Describe names what n is, for messages: "a list", "text".
func (n *Node) Describe() string {
	switch {
	case n.Null():
		return "nothing"
	case n.Kind == List:
		return "a list"
	case n.Kind == Map:
		return "a map"
	}
	switch n.Scalar.(type) {
	case string:
		return "text"
	case bool:
		return "a boolean"
	case value.Time:
		return "a date"
	}
	return "a number"
}

// WithScalar returns a scalar that holds v and is otherwise like n, for a part of
// n's text such as one argument of "src=a dest={{ b }}".
func (n *Node) WithScalar(v any) *Node {
	return &Node{Pos: n.Pos, Syntax: n.Syntax, Tag: n.Tag, Scalar: v, reader: n.reader}
}

// Value returns n ready for [lang.Engine.Eval]: templates are compiled, and a
// secret is decrypted when it is first used. A nil Node gives nil.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	n.once.Do(func() { n.value = n.compile() })
	return n.value
}

// container returns a list or a map, given how to make its members.
func (n *Node) container(member func(*Node) any) any {
	if n.Kind == List {
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = member(item)
		}
		return lang.List(items)
	}
	b := value.NewBuilder(len(n.Fields))
	for _, f := range n.Fields {
		b.Set(f.Key, member(f.Node))
	}
	return lang.Dict(b.Dict())
}

func (n *Node) compile() any {
	if n.Kind != Scalar {
		return n.container((*Node).Value)
	}
	text, ok := n.Scalar.(string)
	switch {
	case !ok:
		return n.Scalar
	case n.reader.engine == nil && n.Tag != Plain:
		return Tagged{n.Tag, text}
	case n.reader.engine == nil || n.Tag == Raw:
		return n.Scalar
	case n.Tag == Expr:
		return n.reader.engine.Expression(text, lang.Expr, n.Pos)
	case n.Tag == Vault:
		return n.sealed(text)
	}
	return n.reader.engine.Text(text, n.Syntax, n.Pos)
}

// Marked is Value for what may end up in a variable: its text is [lang.Written].
func (n *Node) Marked() any {
	if n == nil || n.reader.engine == nil || n.Syntax != lang.Jinja {
		return n.Value()
	}
	n.marking.Do(func() {
		if n.Kind != Scalar {
			n.marked = n.container((*Node).Marked)
		} else if text, ok := n.Value().(string); ok && text != "" && n.Tag == Plain {
			n.marked = lang.Written(text, n.Pos)
		} else {
			n.marked = n.Value()
		}
	})
	return n.marked
}

// Condition is Value for one condition, whose text is a bare expression.
func (n *Node) Condition() any {
	if text, ok := n.Text(); ok && n.Tag == Plain {
		return n.reader.engine.Expression(text, n.Syntax, n.Pos)
	}
	return n.Value()
}

// Layer returns a map's entries as variables. Null is no variables.
func (n *Node) Layer() (vars.Layer, error) {
	if n.Null() {
		return nil, nil
	}
	if n.Kind != Map {
		return nil, problem.At(n.Pos, "variables must be a map of names to values, not %s", n.Describe()).Fix("write each as %s", n.example())
	}
	layer := make(vars.Layer, len(n.Fields))
	for _, f := range n.Fields {
		layer.Put(f.Name(), vars.Var{Value: f.Variable(), Pos: f.Pos})
	}
	return layer, nil
}

func (n *Node) example() string {
	if n.Syntax == lang.Expr {
		return `name = "value"`
	}
	return "name: value"
}
