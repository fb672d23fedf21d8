// Package differential holds drover's actions against Ansible's. Its test is the way
// in, and docs/testing.md the guide.
//
// A [Suite] generates cases for one action. [Run] performs each on a booted machine,
// in check mode, for real, and again. [Suite.Judge] compares drover's [Answer] with
// the one that Ansible gave, which is kept beside the suite.
package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/drover-run/drover/tools/differential/probe/protocol"
)

// A Suite is a folder's suite.yml.
type Suite struct {
	Dir    string `yaml:"-"`
	Action string

	protocol.Scripts `yaml:",inline"`
	Userlands        bool             // the answers hold for BusyBox and uutils too
	Keywords         map[string]Value // of every case's task
	Before           []Value          // tasks that begin every case
	InBlock          bool             `yaml:"in_block"` // check_mode goes on a block around the task, since an include takes none
	Expression       string           // is evaluated after each task, and compared

	Borrow []string // files of other suites, such as uri/site.py, that count as this one's

	Generate []Family
	Cases    []Case

	Ignore    []Pattern // keys that are not compared
	Vary      []Pattern // keys of which only the type is
	Unordered []Pattern // keys of lists whose order is not
	OnFailure []Pattern `yaml:"on_failure"` // more of a failure's keys that are
	Scrub     []Scrub
	Except    []Exception
	Newer     []string // arguments that Ansible has only in a later release, so that no case can give them
}

// A Scrub replaces text that differs by chance, in keys and values.
type Scrub struct {
	Text Pattern
	With string
}

// Load reads the suite in dir.
func Load(dir string) (*Suite, error) {
	path := filepath.Join(dir, "suite.yml")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Suite{Dir: dir}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(s); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for name := range s.States {
		if !plainName.MatchString(name) {
			return nil, fmt.Errorf("%s: the state %q needs a name of letters, digits and hyphens", path, name)
		}
	}
	for _, e := range s.Except {
		if e.Why == "" || e.At.Regexp == nil {
			return nil, fmt.Errorf(`%s: an exception needs "at" and "why"`, path)
		}
	}
	if len(s.States) == 0 {
		s.States = map[string]string{"plain": ""}
	}
	return s, nil
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// A Pattern is a regular expression, which matches anywhere unless it is anchored.
type Pattern struct{ *regexp.Regexp }

// UnmarshalYAML implements [yaml.Unmarshaler].
func (p *Pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	p.Regexp, err = regexp.Compile(node.Value)
	return err
}

// allows reports whether p matches text, or was left out.
func (p Pattern) allows(text string) bool { return p.Regexp == nil || p.MatchString(text) }

func matches(patterns []Pattern, text string) bool {
	for _, p := range patterns {
		if p.MatchString(text) {
			return true
		}
	}
	return false
}

// A Value is a part of a playbook, as JSON with its keys in the order written.
// The empty Value is null.
type Value string

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return []byte(v), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value(text)
	return nil
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (v *Value) UnmarshalYAML(node *yaml.Node) error {
	var plain any
	if node.Kind != yaml.MappingNode && node.Kind != yaml.SequenceNode {
		err := node.Decode(&plain)
		*v = Value(encode(plain))
		return err
	}
	text, end := "[", "]"
	if node.Kind == yaml.MappingNode {
		text, end = "{", "}"
	}
	for i, child := range node.Content {
		var part Value
		if err := child.Decode(&part); err != nil {
			return err
		}
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 1:
			text += ":"
		case i > 0:
			text += ","
		}
		text += encode(part)
	}
	*v = Value(text + end)
	return nil
}

// encode writes plain data as JSON for people to read, on one line.
func encode(v any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprintf("%q", err)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}
