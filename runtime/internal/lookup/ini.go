package lookup

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func iniOptions() []lang.Param {
	return options("file", "ansible.ini", "section", "global", "type", "ini", "default", "", "re", false, "encoding", "utf-8",
		"case_sensitive", false, "interpolation", true, "allow_no_value", false, "allow_none", false)
}

func ini(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		key := c.inline(term)
		if key == "" {
			return nil, errNoKey
		}
		text, path, err := c.table()
		if err != nil {
			return nil, err
		}
		f := iniFile{path: path, exactCase: c.flag("case_sensitive"), bareKeys: c.flag("allow_no_value") || c.flag("allow_none")}
		name, first := c.text("section"), ""
		if c.choice("type", "ini", "properties") == "properties" {
			name, first = "properties", "properties"
		}
		if err := f.parse(text, first); err != nil {
			return nil, err
		}
		own, ok := f.sections[name]
		if !ok && name != "DEFAULT" {
			return nil, problem.At(problem.Pos{File: path}, "No section [%s]", name).Fix("set the option section")
		}
		section := f.sections["DEFAULT"].Merge(own)
		keys := []any{f.key(key)}
		if c.flag("re") {
			keys, err = matching(section.Keys(), key, (*pyregexp.Regexp).Match)
		} else if !section.Has(keys[0]) {
			return present(nil, c.option("default")), nil
		}
		var results []any
		for _, key := range keys {
			v := section.At(key)
			if text, ok := v.(string); ok && c.flag("interpolation") {
				if v, err = f.interpolate(text, section, 0); err != nil {
					return nil, problem.At(problem.Pos{File: path}, "the value of %s %w", key, err).Fix("write %% as %%%%, or set interpolation=false")
				}
			}
			results = present(results, v)
		}
		return results, err
	})
}

func present(results []any, v any) []any {
	if v == nil {
		return results
	}
	return append(results, v)
}

func matching(names []any, pattern string, try func(*pyregexp.Regexp, string) (*pyregexp.Match, error)) (found []any, err error) {
	re, err := pyregexp.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if m, err := try(re, value.Str(name)); err != nil {
			return nil, err
		} else if m != nil {
			found = append(found, name)
		}
	}
	return found, nil
}

// An iniFile is a file in the dialect of Python's configparser.
type iniFile struct {
	path                string
	exactCase, bareKeys bool
	sections            map[string]value.Dict
	expanded            int // bytes read through references so far
}

func (f *iniFile) key(name string) string {
	if f.exactCase {
		return name
	}
	return strings.ToLower(name)
}

// parse reads text, starting in section unless that is "".
func (f *iniFile) parse(text, section string) error {
	f.sections = map[string]value.Dict{}
	if section != "" {
		f.sections[section] = value.Dict{}
	}
	var key, gap string // of the value that an indented line would continue
	indent, pos := 0, problem.Pos{File: f.path}
	for raw := range strings.Lines(text) {
		pos.Line++
		line := strings.TrimSpace(raw)
		depth, entries := strings.Index(raw, line), f.sections[section]
		before, continues := entries.At(key).(string)
		switch end := strings.LastIndexByte(line, ']'); {
		case line == "":
			gap += "\n"
			continue
		case line[0] == '#' || line[0] == ';':
			continue
		case continues && depth > indent:
			f.sections[section], gap = entries.Set(key, before+gap+"\n"+line), ""
			continue
		case line[0] == '[' && end > 1:
			section, key = line[1:end], ""
			if _, twice := f.sections[section]; twice && section != "DEFAULT" {
				return problem.At(pos, "the section [%s] occurs twice", section)
			}
			f.sections[section] = value.Dict{}.Merge(f.sections[section])
		case section == "":
			return problem.At(pos, "this line is in no section").Fix("for a file without sections, set type=properties")
		default:
			var v any
			if at := strings.IndexAny(line, "=:"); at > 0 {
				line, v = line[:at], strings.TrimSpace(line[at+1:])
			} else if at == 0 || !f.bareKeys {
				return problem.At(pos, "this line is not key=value").Fix("for keys without values, set allow_no_value=true")
			}
			if key = f.key(strings.TrimSpace(line)); entries.Has(key) {
				return problem.At(pos, "Duplicate option in its section: %s", key).Fix("if they differ in case, set case_sensitive=true")
			}
			f.sections[section] = entries.Set(key, v)
		}
		indent, gap = depth, ""
	}
	return nil
}

// The limits of interpolation. The depth is configparser's.
const (
	maxReferences   = 10
	maxInterpolated = 1 << 20
)

// interpolate replaces %% and %(key)s. Its errors end a sentence.
func (f *iniFile) interpolate(text string, section value.Dict, depth int) (string, error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, "%")
		if b.WriteString(before); !found {
			return b.String(), nil
		}
		if text, found = strings.CutPrefix(rest, "%"); found {
			b.WriteByte('%')
			continue
		}
		name, after, closed := strings.Cut(rest, ")s")
		name, opened := strings.CutPrefix(name, "(")
		inner, known := section.At(f.key(name)).(string)
		switch f.expanded += len(name) + len(inner); {
		case !opened || !closed || !known:
			return "", problem.New("has a %% that refers to no other key")
		case depth == maxReferences || f.expanded > maxInterpolated:
			return "", problem.New("expands beyond the limit of %d references deep or %d bytes", maxReferences, maxInterpolated)
		}
		inner, err := f.interpolate(inner, section, depth+1)
		if err != nil {
			return "", err
		}
		b.WriteString(inner)
		text = after
	}
}
