package source

import (
	"errors"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/internal/yamldata"
)

// parseTOML reads a document twice. The library's decoder checks it and gives
// the values; its syntax tree gives what Go's maps lose, the order and the lines.
func parseTOML(data []byte, file string) (*yamldata.Node, error) {
	var decoded map[string]any
	if err := toml.Unmarshal(data, &decoded); err != nil {
		return nil, tomlError(err, data, file)
	}
	p := tomlParser{lines: lines{text: data}, children: map[child]*yamldata.Node{}}
	root := &yamldata.Node{Kind: Map, Line: 1}
	var syntax unstable.Parser
	syntax.Reset(data)
	for table := root; syntax.NextExpression(); {
		switch e := syntax.Expression(); e.Kind {
		case unstable.KeyValue:
			p.pair(table, e)
		case unstable.Table:
			table = p.descend(root, e.Key())
		case unstable.ArrayTable:
			list := p.descend(root, e.Key())
			table = &yamldata.Node{Kind: Map, Line: p.line}
			list.Kind, list.Items = List, append(list.Items, table)
		}
	}
	if err := syntax.Error(); err != nil {
		return nil, tomlError(err, data, file)
	}
	return root, p.fill(root, decoded, file, 0)
}

type tomlParser struct {
	lines    lines
	line     int // of the last key or value met
	children map[child]*yamldata.Node
}

type child struct {
	parent *yamldata.Node
	key    string
}

// descend follows a dotted key, making tables as it goes.
func (p *tomlParser) descend(n *yamldata.Node, keys unstable.Iterator) *yamldata.Node {
	for keys.Next() {
		if n.Kind == List {
			n = n.Items[len(n.Items)-1]
		}
		p.line = p.lines.at(int(keys.Node().Raw.Offset))
		at := child{n, string(keys.Node().Data)}
		if p.children[at] == nil {
			p.children[at] = &yamldata.Node{Kind: Map, Line: p.line}
			n.Fields = append(n.Fields, yamldata.Field{Key: at.key, Line: p.line, Value: p.children[at]})
		}
		n = p.children[at]
	}
	return n
}

func (p *tomlParser) pair(table *yamldata.Node, pair *unstable.Node) {
	p.shape(p.descend(table, pair.Key()), pair.Value())
}

func (p *tomlParser) shape(n *yamldata.Node, from *unstable.Node) {
	if from.Raw.Length > 0 {
		p.line = p.lines.at(int(from.Raw.Offset))
	}
	n.Kind, n.Line = Scalar, p.line
	switch children := from.Children(); from.Kind {
	case unstable.InlineTable:
		for n.Kind = Map; children.Next(); {
			p.pair(n, children.Node())
		}
		n.Tag = inline
	case unstable.Array:
		for n.Kind = List; children.Next(); {
			item := new(yamldata.Node)
			p.shape(item, children.Node())
			n.Items = append(n.Items, item)
		}
	}
}

// inline marks a table written in braces until it is filled. Only such a table
// can stand for raw text or a secret.
const inline = "inline"

// fill puts the decoded values into the tree of the same document.
func (p *tomlParser) fill(n *yamldata.Node, v any, file string, depth int) error {
	if depth > yamldata.MaxDepth {
		return tooDeep(problem.Pos{File: file, Line: n.Line})
	}
	switch v := v.(type) {
	case map[string]any:
		for _, f := range n.Fields {
			if err := p.fill(f.Value, v[f.Key.(string)], file, depth+1); err != nil {
				return err
			}
		}
		if n.Tag == inline {
			n.Tag = ""
			unwrap(n, tomlRaw, tagUnsafe)
		}
		// A map may have an ordinary entry called vault; its text tells the two apart.
		if text, _ := v[tomlVault].(string); depth > 0 && vault.Encrypted([]byte(strings.TrimSpace(text))) {
			unwrap(n, tomlVault, tagVault)
		}
	case []any:
		for i, item := range n.Items {
			if err := p.fill(item, v[i], file, depth+1); err != nil {
				return err
			}
		}
	default:
		n.Scalar = tomlScalar(v)
	}
	return nil
}

func tomlScalar(v any) any {
	switch v := v.(type) {
	case int64:
		return int(v)
	case time.Time:
		return value.Time{At: v, Zoned: true}
	case toml.LocalDateTime:
		return value.Time{At: v.AsTime(time.UTC)}
	case toml.LocalDate:
		return value.Time{At: v.AsTime(time.UTC), DateOnly: true}
	case toml.LocalTime:
		return v.String()
	}
	return v
}

func tomlError(err error, data []byte, file string) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	fault := problem.At(problem.Pos{File: file}, "invalid TOML: %s", message)
	e, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fault
	}
	fault.Pos.Line, _ = e.Position()
	var line string
	if all := strings.Split(string(data), "\n"); fault.Pos.Line >= 1 && fault.Pos.Line <= len(all) {
		line = all[fault.Pos.Line-1]
	}
	_, right, assigns := strings.Cut(line, "=")
	switch right = strings.TrimSpace(right); {
	case strings.Contains(message, "already"):
		return fault.Fix("give each key once; an entry of a list of tables starts with [[double.brackets]]")
	case strings.Contains(message, "escape"):
		return fault.Fix(`inside "double quotes" write a backslash as \\, or use 'single quotes'`)
	case strings.HasPrefix(right, "{{"):
		return fault.Fix(`put a template in quotes, as in: name = "{{ value }}"`)
	case !assigns && strings.Contains(line, ":"):
		return fault.Fix(`TOML writes name = "value", not name: value`)
	}
	return fault.Fix(`check the quotes, commas and brackets here; text needs quotes, and booleans are true and false`)
}
