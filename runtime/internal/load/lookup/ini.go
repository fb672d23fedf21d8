package lookup

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyini"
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
		f := iniFile{Dialect: pyini.Dialect{ExactKeys: c.flag("case_sensitive"), BareKeys: c.flag("allow_no_value") || c.flag("allow_none")}}
		name := c.text("section")
		if c.choice("type", "ini", "properties") == "properties" {
			name, f.FirstSection = "properties", "properties"
		}
		section, err := f.section(path, text, name)
		if err != nil {
			return nil, err
		}
		keys := []any{f.Key(key)}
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

// An iniFile is one reading of a file.
type iniFile struct {
	pyini.Dialect
	expanded int // bytes read through references so far
}

// section returns the values of one section by key. A key without a value has nil.
func (f *iniFile) section(path, text, name string) (value.Dict, error) {
	file, err := f.Parse(path, text)
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		switch {
		case errors.Is(p, pyini.ErrNoSection):
			p.Fix("for a file without sections, set type=properties")
		case errors.Is(p, pyini.ErrNoValue):
			p.Fix("for keys without values, set allow_no_value=true")
		case errors.Is(p, pyini.ErrKeyTwice):
			p = problem.At(p.Pos, "Duplicate option: %w", p.Cause).Fix("keep one of the two, or if they differ in case, set case_sensitive=true")
		}
		return value.Dict{}, p
	}
	options, ok := file.Options(name)
	if !ok {
		return value.Dict{}, problem.At(problem.Pos{File: path}, "No section [%s]", name).Fix("set the option section")
	}
	b := value.NewBuilder(len(options))
	for _, o := range options {
		if o.Bare {
			b.Set(o.Key, nil)
		} else {
			b.Set(o.Key, o.Value)
		}
	}
	return b.Dict(), nil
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
		inner, known := section.At(f.Key(name)).(string)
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
