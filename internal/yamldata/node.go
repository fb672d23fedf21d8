package yamldata

import "github.com/drover-run/drover/internal/value"

// A Kind is the shape of a [Node].
type Kind uint8

// The shapes.
const (
	Scalar Kind = iota
	List
	Map
)

// A Node is a part of a document, with its scalars resolved and its merges done.
// An alias is the very Node that its anchor marks.
type Node struct {
	Kind   Kind
	Line   int
	Tag    string // the application's own tag, such as "!vault", or ""
	Scalar any
	Items  []*Node
	Fields []Field // in order; no key occurs twice

	plain any // a container's value, once made
}

// A Field is one entry of a map.
type Field struct {
	Key   any
	Line  int
	Value *Node
}

// Plain returns n as a value, whatever its tags. Aliases share their data.
func (n *Node) Plain() any {
	switch {
	case n.Kind == Scalar:
		return n.Scalar
	case n.plain != nil:
	case n.Kind == List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Plain()
		}
		n.plain = items
	default:
		b := value.NewBuilder(len(n.Fields))
		for _, f := range n.Fields {
			b.Set(f.Key, f.Value.Plain())
		}
		n.plain = b.Dict()
	}
	return n.plain
}

// A MapBuilder fills a map. A key that is set again keeps its place and takes
// the new value, as in Python.
type MapBuilder struct {
	Fields []Field
	index  value.Builder
}

// Set adds f, and returns the field that it replaces, if any.
func (m *MapBuilder) Set(f Field) (old Field, replaced bool) {
	if at, ok := m.index.Get(f.Key); ok {
		field := &m.Fields[at.(int)]
		old, field.Line, field.Value = *field, f.Line, f.Value
		return old, true
	}
	m.index.Set(f.Key, len(m.Fields))
	m.Fields = append(m.Fields, f)
	return Field{}, false
}
