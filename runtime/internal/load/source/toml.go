package source

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/internal/yamldata"
)

// parseTOML reads a document twice. BurntSushi's decoder judges it and gives the
// values, but in Go's maps and with no places. So go-toml's syntax tree gives the
// order and the lines, and goes first to keep unbounded nesting from the decoder.
func parseTOML(data []byte, file string) (*yamldata.Node, error) {
	p := tomlParser{lines: lines{text: data}, line: 1, children: map[child]*yamldata.Node{}}
	root, unshaped := p.document(data)
	if p.tooDeep || unshaped != nil && strings.Contains(unshaped.Error(), "nest") {
		return nil, tooDeep(problem.Pos{File: file, Line: p.line})
	}
	var decoded map[string]any
	if err := cmp.Or(toml.Unmarshal(data, &decoded), unshaped); err != nil {
		return nil, tomlError(err, data, file)
	}
	return root, fill(root, decoded, file)
}

// A tomlParser makes a document's tree, without its scalars' values.
type tomlParser struct {
	lines    lines
	line     int // of the last key or value met
	children map[child]*yamldata.Node
	tooDeep  bool
}

type child struct {
	parent *yamldata.Node
	key    string
}

// A place is a node and how deep it is.
type place struct {
	*yamldata.Node
	depth int
}

func (p *tomlParser) document(data []byte) (*yamldata.Node, error) {
	root := place{Node: &yamldata.Node{Kind: Map, Line: 1}}
	var syntax unstable.Parser
	syntax.Reset(data)
	for table := root; !p.tooDeep && syntax.NextExpression(); {
		switch e := syntax.Expression(); e.Kind {
		case unstable.KeyValue:
			p.pair(table, e)
		case unstable.Table:
			table = p.descend(root, e.Key())
		case unstable.ArrayTable:
			table = p.item(p.descend(root, e.Key()))
		}
	}
	return root.Node, syntax.Error()
}

func (p *tomlParser) below(at place, n *yamldata.Node) place {
	p.tooDeep = p.tooDeep || at.depth >= yamldata.MaxDepth
	return place{n, at.depth + 1}
}

// item adds a table to a list.
func (p *tomlParser) item(list place) place {
	n := &yamldata.Node{Kind: Map, Line: p.line}
	list.Kind, list.Items = List, append(list.Items, n)
	return p.below(list, n)
}

// descend follows a dotted key, making tables as it goes.
func (p *tomlParser) descend(at place, keys unstable.Iterator) place {
	for !p.tooDeep && keys.Next() {
		if len(at.Items) > 0 {
			at = p.below(at, at.Items[len(at.Items)-1])
		}
		p.line = p.lines.at(int(keys.Node().Raw.Offset))
		c := child{at.Node, string(keys.Node().Data)}
		if p.children[c] == nil {
			p.children[c] = &yamldata.Node{Kind: Map, Line: p.line}
			at.Fields = append(at.Fields, yamldata.Field{Key: c.key, Line: p.line, Value: p.children[c]})
		}
		at = p.below(at, p.children[c])
	}
	return at
}

func (p *tomlParser) pair(table place, pair *unstable.Node) {
	p.shape(p.descend(table, pair.Key()), pair.Value())
}

func (p *tomlParser) shape(at place, from *unstable.Node) {
	if from.Raw.Length > 0 {
		p.line = p.lines.at(int(from.Raw.Offset))
	}
	at.Kind, at.Line = Scalar, p.line
	switch children := from.Children(); from.Kind {
	case unstable.InlineTable:
		for at.Kind, at.Tag = Map, inline; !p.tooDeep && children.Next(); {
			p.pair(at, children.Node())
		}
	case unstable.Array:
		for at.Kind = List; !p.tooDeep && children.Next(); {
			p.shape(p.item(at), children.Node())
		}
	}
}

// inline marks a table written in braces until it is filled. Only such a table
// can stand for raw text or a secret.
const inline = "inline"

// fill puts the decoded values into the tree of the same document.
func fill(n *yamldata.Node, v any, file string) error {
	table, isTable := v.(map[string]any)
	list, isList := v.([]any)
	if tables, ok := v.([]map[string]any); ok {
		for _, t := range tables {
			list, isList = append(list, t), true
		}
	}
	if isTable != (n.Kind == Map) || isList != (n.Kind == List) || len(table) != len(n.Fields) || len(list) != len(n.Items) {
		// The decoder lets a few redefinitions through, and keeps only one.
		return problem.At(problem.Pos{File: file, Line: n.Line}, "invalid TOML: this key is defined more than once").Fix(onceEach)
	}
	for _, f := range n.Fields {
		if err := fill(f.Value, table[f.Key.(string)], file); err != nil {
			return err
		}
	}
	for i, item := range n.Items {
		if err := fill(item, list[i], file); err != nil {
			return err
		}
	}
	if n.Kind == Scalar {
		n.Scalar = tomlScalar(v)
	}
	if n.Tag == inline {
		n.Tag = ""
		unwrap(n, tomlRaw, tagUnsafe)
	}
	// A map may have an ordinary entry called vault; its text tells the two apart.
	if text, _ := table[tomlVault].(string); vault.Encrypted([]byte(strings.TrimSpace(text))) {
		unwrap(n, tomlVault, tagVault)
	}
	return nil
}

func tomlScalar(v any) any {
	if n, ok := v.(int64); ok {
		return int(n)
	}
	t, ok := v.(time.Time)
	if !ok {
		return v
	}
	naive := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	switch t.Location().String() { // how the decoder marks what was left out
	case "datetime-local":
		return value.Time{At: naive}
	case "date-local":
		return value.Time{At: naive, DateOnly: true}
	case "time-local":
		return t.Format("15:04:05.999999999")
	}
	return value.Time{At: t, Zoned: true}
}

const onceEach = "give each key once; an entry of a list of tables starts with [[double.brackets]]"

func tomlError(err error, data []byte, file string) error {
	e, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return problem.At(problem.Pos{File: file}, "invalid TOML: %w", err)
	}
	message := e.Message
	fault := problem.At(problem.Pos{File: file, Line: e.Position.Line}, "invalid TOML: %s", message)
	var line string
	if all := strings.Split(string(data), "\n"); fault.Pos.Line >= 1 && fault.Pos.Line <= len(all) {
		line = all[fault.Pos.Line-1]
	}
	_, right, assigns := strings.Cut(line, "=")
	switch right = strings.TrimSpace(right); {
	case strings.Contains(message, "already"):
		return fault.Fix(onceEach)
	case strings.Contains(message, "escape"):
		return fault.Fix(`inside "double quotes" write a backslash as \\, or use 'single quotes'`)
	case strings.HasPrefix(right, "{{"):
		return fault.Fix(`put a template in quotes, as in: name = "{{ value }}"`)
	case !assigns && strings.Contains(line, ":"):
		return fault.Fix(`TOML writes name = "value", not name: value`)
	}
	return fault.Fix(`check the quotes, commas and brackets here; text needs quotes, and booleans are true and false`)
}
