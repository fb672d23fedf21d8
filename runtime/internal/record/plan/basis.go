package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// A basis is what a plan rests on, besides what its steps show.
type basis struct {
	Dir      string                 `json:"dir"`
	Files    map[string]projectFile `json:"files"`
	Plugins  map[string]string      `json:"plugins"`
	Tags     []string               `json:"tags,omitzero"`
	SkipTags []string               `json:"skip_tags,omitzero"`
	// Typed are the variables that no file holds. One whose value may be a secret is null.
	Typed map[string]json.RawMessage `json:"typed,omitzero"`

	Plays    map[int]*cast     `json:"plays"`
	Machines map[string]string `json:"machines,omitzero"` // by host
	// Found has, for each host, a mark of each path that is to be replaced or removed.
	Found map[string]map[string]string `json:"found,omitzero"`
}

// mark returns a short hash of text that is of no use outside one plan.
func mark(id string, text ...any) string {
	sum := sha256.Sum256(fmt.Appendln([]byte(id), text...))
	return fmt.Sprintf("%x", sum[:12])
}

func (w *planner) basis(made *Plan, typed []string) basis {
	b := w.targets(made.ID)
	s := w.project.Settings
	b.Plugins, b.Tags, b.SkipTags = w.project.Plugins.Hashes(), s.Tags, s.SkipTags
	var texts []string
	b.Files = w.projectFiles()
	for name, f := range b.Files {
		var text string
		f.Mark, text = f.read(made.ID, w.local(name))
		b.Files[name], texts = f, append(texts, text)
	}
	if typed != nil {
		shown, _ := json.Marshal(made.Steps) // plain data always can be
		b.Typed, texts = map[string]json.RawMessage{}, append(texts, string(shown))
	}
	for _, name := range typed {
		b.Typed[name] = nil
		if v, _ := w.project.ExtraVars.Find(name); !w.confided.names[name] && w.harmless(value.DictOf(name, unevaluated(v.Value)), texts) {
			b.Typed[name] = typedValue(v)
		}
	}
	return b
}

// targets returns the part of a basis that is about the hosts.
func (w *planner) targets(id string) basis {
	b := basis{Dir: w.dir, Plays: w.plays, Machines: map[string]string{}, Found: map[string]map[string]string{}}
	for _, c := range b.Plays {
		c.Name, c.Hosts = w.mask.name(c.Name), sorted(c.Hosts)
	}
	for name, machine := range w.marks {
		b.Machines[name] = mark(id, machine)
	}
	marks := map[string]string{} // by sum, since masking takes time
	for _, f := range w.findings {
		for _, c := range f.changes {
			if c.Before.Made || c.Before.Sum == "" || c.What != Edit && c.What != Remove && c.What != Link || f.standing.Grade >= outside.Guessed {
				continue
			}
			if b.Found[f.host] == nil {
				b.Found[f.host] = map[string]string{}
			}
			b.Found[f.host][w.name(f, c.Path)] = mark(id, w.knownBy(f, c, marks))
		}
	}
	return b
}

// knownBy returns what tells the state before a change from any other. For a file that may hold
// a secret, that is its inode and its time and not its content.
func (w *planner) knownBy(f *finding, c draft.Change, sums map[string]string) string {
	s := &c.Before
	if s.Kind == "directory" {
		return s.Sum
	}
	if !private(*s) && w.withheld(f, c) == "" {
		if _, known := sums[s.Sum]; !known {
			if sums[s.Sum] = ""; s.Text == nil || w.mask.text(*s.Text) == *s.Text {
				sums[s.Sum] = s.Sum
			}
		}
		if sums[s.Sum] != "" {
			return s.Sum
		}
	}
	return fmt.Sprint(s.Inode, s.Written.UnixNano())
}

// harmless reports whether a typed value gives nothing away: the plan or the project shows each part of it already.
func (w *planner) harmless(v any, public []string) bool {
	switch v := v.(type) {
	case nil, bool:
		return true
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !w.harmless(item, public) })
	case value.Dict:
		for _, member := range v.All() {
			if !w.harmless(member, public) {
				return false
			}
		}
		return value.Equal(w.mask.value(v), v)
	case string, int, float64:
		const tooShort = 4 // to be a secret
		text := value.Str(v)
		return !strings.Contains(text, "********") && (len(text) < tooShort || slices.ContainsFunc(public, func(p string) bool { return strings.Contains(p, text) }))
	}
	return false
}

// typedValue returns a variable as -e would take it in JSON, or nil if that would change its meaning.
func typedValue(v vars.Var) json.RawMessage {
	text, err := pyjson.Encode(unevaluated(v.Value), pyjson.Options{})
	if unsafe := lang.Evaluated(v.Value) && v.Pos.File != "" && (strings.Contains(text, "{{") || strings.Contains(text, "{%")); err != nil || unsafe || text == "null" {
		return nil
	}
	compact, _ := json.Marshal(json.RawMessage(text)) // as it will be read back; nil if it is no JSON
	return compact
}

// Typed returns the values that the plan holds of the variables that no file does, and the names of the others.
func (p *Plan) Typed() (held map[string]json.RawMessage, needs []string) {
	held = map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(p.basis.Typed)) {
		if v := p.basis.Typed[name]; v == nil || string(v) == "null" {
			needs = append(needs, name)
		} else {
			held[name] = v
		}
	}
	return held, needs
}
