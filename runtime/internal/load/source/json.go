package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
)

// parseJSON reads what YAML would read differently: 1e3 is a number here, and
// tabs and surrogate pairs are allowed.
func parseJSON(data []byte, file string) (*yamldata.Node, error) {
	p := jsonParser{json.NewDecoder(bytes.NewReader(data)), lines{text: data}, file}
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		pos := problem.Pos{File: file}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			pos.Line = p.lines.at(int(syntax.Offset) - 1)
		}
		return nil, problem.At(pos, "invalid JSON: %w", err)
	}
	p.tokens.UseNumber()
	return p.node(0)
}

type jsonParser struct {
	tokens *json.Decoder
	lines  lines
	file   string
}

func (p *jsonParser) node(depth int) (*yamldata.Node, error) {
	token, err := p.tokens.Token()
	if err != nil {
		return nil, err
	}
	n := &yamldata.Node{Line: p.lines.at(int(p.tokens.InputOffset()))}
	if depth > yamldata.MaxDepth {
		return nil, tooDeep(problem.Pos{File: p.file, Line: n.Line})
	}
	switch token := token.(type) {
	case json.Number:
		n.Scalar, err = jsonNumber(string(token))
	case json.Delim:
		if token == '[' {
			err = p.list(n, depth+1)
		} else {
			err = p.object(n, depth+1)
		}
		if err == nil {
			_, err = p.tokens.Token() // the closing bracket
		}
	default:
		n.Scalar = token
	}
	return n, err
}

func (p *jsonParser) list(n *yamldata.Node, depth int) error {
	for n.Kind = List; p.tokens.More(); {
		item, err := p.node(depth)
		if err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
	return nil
}

func (p *jsonParser) object(n *yamldata.Node, depth int) error {
	var m yamldata.MapBuilder
	for p.tokens.More() {
		key, err := p.node(depth)
		if err != nil {
			return err
		}
		item, err := p.node(depth)
		if err != nil {
			return err
		}
		m.Set(yamldata.Field{Key: key.Scalar, Line: key.Line, Value: item})
	}
	n.Kind, n.Fields = Map, m.Fields
	unwrap(n, jsonUnsafe, tagUnsafe)
	unwrap(n, jsonVault, tagVault)
	return nil
}

// unwrap replaces a map whose only entry is text under key by that text, tagged.
func unwrap(n *yamldata.Node, key, tag string) {
	if len(n.Fields) != 1 || n.Fields[0].Key != key {
		return
	}
	if text, ok := n.Fields[0].Value.Scalar.(string); ok {
		*n = yamldata.Node{Line: n.Line, Tag: tag, Scalar: text}
	}
}

func jsonNumber(text string) (any, error) {
	if strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(text, 64) // out of range is infinite, as in Python
		return f, nil
	}
	return value.ParseWhole(text, 10)
}
