// Package yamldata reads and writes YAML as Ansible does, which is as PyYAML does.
// [Decode] gives plain values and a [Parser] a tree with lines; [Encode] writes.
package yamldata

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/drover-run/drover/internal/problem"
)

const (
	// MaxDepth is how deeply lists and maps may nest.
	MaxDepth = 500
	// maxAliased is how many values a document's aliases may add, were each
	// written out. Sharing makes them free here, but not for whoever prints them.
	maxAliased = 10_000_000
)

// A Parser reads YAML as Ansible does: scalars by version 1.1, with merge keys.
type Parser struct {
	File string   // for errors
	Tags []string // the application's own tags; any other is refused
	// Duplicate, if set, is told of each key that a map has twice. The last wins.
	Duplicate func(first, last Field)
	// AsText keeps every scalar but null as it is written, so that 1.10 is not 1.1.
	AsText bool
}

// Decode returns the value of one YAML document, or nil if there is none.
func Decode(data []byte) (any, error) {
	n, err := Parser{File: unnamed}.Parse(data)
	if err != nil {
		return nil, err
	}
	return n.Plain(), nil
}

// DecodeAll returns the value of each document in a stream.
func DecodeAll(data []byte) ([]any, error) {
	docs, err := Parser{File: unnamed}.parseAll(data)
	values := make([]any, len(docs))
	for i, doc := range docs {
		values[i] = doc.Plain()
	}
	return values, err
}

const unnamed = "YAML text"

// Parse returns the tree of one document. No document at all is a null.
func (p Parser) Parse(data []byte) (*Node, error) {
	docs, err := p.parseAll(data)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return &Node{Line: 1}, nil
	case len(docs) > 1:
		return nil, p.at(docs[1].Line, "a second YAML document starts here, where only one is allowed").Fix("remove the extra --- line")
	}
	return docs[0], nil
}

func (p Parser) parseAll(data []byte) ([]*Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var docs []*Node
	for {
		var doc yaml.Node
		if err := loader.Load(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, p.syntaxError(data, err)
		}
		r := resolver{Parser: p, anchors: map[*yaml.Node]anchor{}}
		n, err := r.node(doc.Content[0], 0)
		if err != nil {
			return nil, err
		}
		docs = append(docs, n)
	}
}

func (p Parser) at(line int, format string, args ...any) *problem.Problem {
	return problem.At(problem.Pos{File: p.File, Line: line}, format, args...)
}

// A resolver turns the library's nodes of one document into ours.
type resolver struct {
	Parser
	anchors map[*yaml.Node]anchor // those that are complete
	written int                   // values met so far
	aliased int                   // values that aliases stand for
	deepest int                   // within the anchor being read
}

type anchor struct {
	node         *Node
	size, height int
}

func (r *resolver) node(y *yaml.Node, depth int) (*Node, error) {
	if y.Kind == yaml.AliasNode {
		return r.alias(y, depth)
	}
	if depth > MaxDepth {
		return nil, r.tooDeep(y)
	}
	before, outer := r.written+r.aliased, r.deepest
	r.written++
	r.deepest = depth
	n, err := r.build(y, depth)
	if y.Anchor != "" {
		r.anchors[y] = anchor{n, r.written + r.aliased - before, r.deepest - depth}
	}
	r.deepest = max(r.deepest, outer)
	return n, err
}

func (r *resolver) alias(y *yaml.Node, depth int) (*Node, error) {
	a, complete := r.anchors[y.Alias]
	r.aliased += a.size
	r.deepest = max(r.deepest, depth+a.height)
	switch {
	case !complete:
		return nil, r.at(y.Line, "the alias *%s is inside the value that it stands for", y.Value).Fix("move it out of that value")
	case r.aliased > maxAliased:
		return nil, r.at(y.Line, "aliases expand this document by more than the limit of %d values", maxAliased).Fix("use fewer aliases of values that hold aliases")
	case r.deepest > MaxDepth:
		return nil, r.tooDeep(y)
	}
	return a.node, nil
}

func (r *resolver) tooDeep(y *yaml.Node) error {
	return r.at(y.Line, "lists and maps nest deeper than the limit of %d", MaxDepth)
}

func (r *resolver) build(y *yaml.Node, depth int) (n *Node, err error) {
	n = &Node{Line: y.Line}
	var tag string
	if y.Style&yaml.TaggedStyle != 0 {
		tag = y.Tag
	}
	if slices.Contains(r.Tags, tag) {
		n.Tag, tag = tag, ""
	}
	switch {
	case y.Kind == yaml.ScalarNode:
		n.Scalar, err = scalar(y.Value, tag, y.Style&^yaml.TaggedStyle == 0)
		if r.AsText && n.Scalar != nil {
			n.Scalar = y.Value
		}
		err = problem.Locate(problem.Pos{File: r.File, Line: y.Line}, err)
	case y.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		n.Kind, n.Items = List, make([]*Node, len(y.Content))
		for i, item := range y.Content {
			if n.Items[i], err = r.node(item, depth+1); err != nil {
				break
			}
		}
	case y.Kind == yaml.MappingNode && (tag == "" || tag == "!!map"):
		n.Kind = Map
		n.Fields, err = r.fields(y, depth+1)
	default:
		err = problem.Locate(problem.Pos{File: r.File, Line: y.Line}, unknownTag(tag))
	}
	return n, err
}

func unknownTag(tag string) error {
	if strings.HasPrefix(tag, "!!") {
		return problem.New("the YAML tag %s is not supported here", tag).Fix("write a plain list, map or scalar")
	}
	return problem.New("unknown YAML tag %s", tag).Fix("if this is text that starts with !, put it in quotes")
}

// fields puts merged entries first, so that the map's own win wherever they stand.
func (r *resolver) fields(y *yaml.Node, depth int) ([]Field, error) {
	var own, all MapBuilder
	for i := 0; i < len(y.Content); i += 2 {
		k := y.Content[i]
		v, key, err := r.entry(k, y.Content[i+1], depth)
		switch {
		case err != nil:
			return nil, err
		case key == nil:
			if err := r.merge(&all, v, k.Line); err != nil {
				return nil, err
			}
		default:
			f := Field{key.Scalar, k.Line, v}
			if first, twice := own.Set(f); twice && r.Duplicate != nil {
				r.Duplicate(first, f)
			}
		}
	}
	if len(all.Fields) == 0 {
		return own.Fields, nil
	}
	for _, f := range own.Fields {
		all.Set(f)
	}
	return all.Fields, nil
}

// entry resolves one pair of a map. The merge key gives a nil key.
func (r *resolver) entry(k, v *yaml.Node, depth int) (val, key *Node, err error) {
	if isMerge := k.Kind == yaml.ScalarNode && (k.Value == "<<" && k.Style == 0 || k.Style&yaml.TaggedStyle != 0 && k.Tag == "!!merge"); !isMerge {
		if key, err = r.node(k, depth); err != nil {
			return nil, nil, err
		}
		if key.Kind != Scalar {
			return nil, nil, r.at(k.Line, "a list or a map cannot be a key").Fix(quoteTemplates)
		}
	}
	val, err = r.node(v, depth)
	return val, key, err
}

func (r *resolver) merge(into *MapBuilder, from *Node, line int) error {
	sources := []*Node{from}
	if from.Kind == List {
		sources = from.Items
	}
	for _, source := range slices.Backward(sources) { // the first listed wins
		if source.Kind != Map {
			return r.at(line, "<< merges a map or a list of maps, and nothing else").Fix("write <<: *NAME, where &NAME marks a map")
		}
		for _, f := range source.Fields {
			if source.Tag != "" && f.Value.Tag == "" {
				tagged := *f.Value
				tagged.Tag, f.Value = source.Tag, &tagged
			}
			into.Set(f)
		}
	}
	return nil
}

// String describes the key, for messages.
func (f Field) String() string { return fmt.Sprintf("%q", fmt.Sprint(f.Key)) }
