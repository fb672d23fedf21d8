package sweep

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

//go:embed subjects kit
var files embed.FS

// A Kind of subject has a file in subjects/, and one way to be timed.
type Kind string

// The kinds, in the order in which they are timed.
const (
	Filter  Kind = "filter"
	Lookup  Kind = "lookup"
	Command Kind = "command"
	SDK     Kind = "sdk"
	Action  Kind = "action"
)

var kinds = []Kind{Filter, Lookup, Command, SDK, Action}

// A Subject is one entry of a file in subjects/. An entry that is only text is an Expression.
type Subject struct {
	Kind Kind `yaml:"-"`
	// Name is the entry's key. A second entry for one thing adds a slash and a word: "copy/tree".
	Name string `yaml:"-"`

	Expression string         // of a filter or a lookup, in Jinja
	Task       map[string]any // of an action
	Drover     string         // of a command or an SDK: a line of bash
	Ansible    string         // the line that does the same with Ansible, if it can

	Before string // bash that runs before each timing, where the subject runs
	Fixed  bool   // no input makes the work grow, so the small one is enough
	Alone  bool   // Ansible has no such filter, lookup or action, or it cannot run here
	Skip   string // why the subject is not timed
}

func (s Subject) String() string { return string(s.Kind) + " " + s.Name }

// UnmarshalYAML implements [yaml.Unmarshaler].
func (s *Subject) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&s.Expression)
	}
	type fields Subject
	return node.Decode((*fields)(s))
}

// hasPeer reports whether Ansible can do the same.
func (s Subject) hasPeer() bool { return s.Ansible != "" || s.Drover == "" && !s.Alone }

// Subjects returns every entry, by kind and then by name.
func Subjects() ([]Subject, error) {
	var all []Subject
	for _, kind := range kinds {
		path := "subjects/" + string(kind) + "s.yml"
		text, err := files.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var entries map[string]Subject
		if err := yaml.Unmarshal(text, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			s := entries[name]
			s.Kind, s.Name = kind, name
			if strings.TrimSpace(s.Expression+s.Drover+s.Skip) == "" && s.Task == nil {
				return nil, fmt.Errorf("%s: %s has nothing to time\n  fix: give it an expression, a task or a line for drover, or a reason under \"skip\"", path, name)
			}
			all = append(all, s)
		}
	}
	return all, nil
}
