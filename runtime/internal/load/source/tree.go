package source

import (
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// Every format's parser gives a [yamldata.Node], with these tags.
const (
	tagUnsafe   = "!unsafe"
	tagExpr     = "!expr"
	tagVault    = "!vault"
	tagOldVault = "!vault-encrypted"
)

// JSON and TOML have no tags, and write a map with one of these keys instead.
const (
	jsonUnsafe = "__ansible_unsafe"
	jsonVault  = "__ansible_vault"
	tomlRaw    = "raw"
	tomlVault  = "vault"
)

// A binder turns a parser's tree into Nodes of one file.
type binder struct {
	reader *Reader
	file   string
	syntax lang.Syntax
	shared map[binding]*Node // containers, which aliases may reach again
}

type binding struct {
	from *yamldata.Node
	raw  bool
}

func (b *binder) bind(from *yamldata.Node, raw bool) (n *Node, err error) {
	raw = raw || from.Tag == tagUnsafe
	if n, ok := b.shared[binding{from, raw}]; ok {
		return n, nil
	}
	n = &Node{Pos: b.pos(from.Line), Syntax: b.syntax, Kind: from.Kind, Scalar: from.Scalar, reader: b.reader}
	_, isText := from.Scalar.(string)
	switch {
	case from.Tag == tagExpr && from.Kind == Scalar && from.Scalar != nil:
		if isText { // else YAML has read the literal already
			n.Tag = Expr
		}
	case from.Tag == tagExpr:
		return nil, problem.At(n.Pos, "!expr needs an expression after it").Fix("quote one that starts with [ or {, as in: !expr '[a, b]'")
	case (from.Tag == tagVault || from.Tag == tagOldVault) && isText:
		n.Tag = Vault
	case from.Tag == tagVault || from.Tag == tagOldVault:
		return nil, problem.At(n.Pos, "!vault needs encrypted text after it").Fix("make it with: drover vault encrypt_string")
	case raw:
		n.Tag = Raw
	}
	switch from.Kind {
	case Scalar:
		return n, nil
	case List:
		n.Items = make([]*Node, len(from.Items))
		for i, item := range from.Items {
			if n.Items[i], err = b.bind(item, raw); err != nil {
				return nil, err
			}
		}
	case Map:
		n.Fields = make([]Field, len(from.Fields))
		for i, f := range from.Fields {
			n.Fields[i] = Field{Key: f.Key, Pos: b.pos(f.Line)}
			if n.Fields[i].Node, err = b.bind(f.Value, raw); err != nil {
				return nil, err
			}
		}
	}
	if b.shared != nil {
		b.shared[binding{from, raw}] = n
	}
	return n, nil
}

func (b *binder) pos(line int) problem.Pos { return problem.Pos{File: b.file, Line: line} }

// Literal returns the Node of a value that another parser has read, such as an
// INI inventory's. Its text may hold Jinja templates.
func (r *Reader) Literal(v any, pos problem.Pos) *Node {
	n := &Node{Pos: pos, Syntax: lang.Jinja, reader: r}
	if items, ok := value.List(v); ok {
		n.Kind, n.Items = List, make([]*Node, len(items))
		for i, item := range items {
			n.Items[i] = r.Literal(item, pos)
		}
	} else if d, ok := v.(value.Dict); ok {
		n.Kind = Map
		for key, item := range d.All() {
			n.Fields = append(n.Fields, Field{key, pos, r.Literal(item, pos)})
		}
	} else {
		n.Scalar = v
	}
	return n
}

// lines gives the line of each offset in a text. Offsets mostly grow, so it
// counts on from the last one.
type lines struct {
	text           []byte
	offset, breaks int
}

func (l *lines) at(offset int) int {
	if offset < l.offset {
		l.offset, l.breaks = 0, 0
	}
	for offset = min(offset, len(l.text)); l.offset < offset; l.offset++ {
		if l.text[l.offset] == '\n' {
			l.breaks++
		}
	}
	return l.breaks + 1
}

func tooDeep(pos problem.Pos) error {
	return problem.At(pos, "lists and maps nest deeper than the limit of %d", yamldata.MaxDepth)
}
