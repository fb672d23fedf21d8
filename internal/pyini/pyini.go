// Package pyini reads INI files as Python's configparser does, which is how Ansible
// reads ansible.cfg and the files of its ini lookup. Call [Dialect.Parse], then
// [File.Options]. Values are as written: nothing is interpolated.
package pyini

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pystr"
)

// A Dialect says how a file is read. The zero Dialect has configparser's defaults.
type Dialect struct {
	InlineComments bool   // a ";" after white space starts a comment
	BareKeys       bool   // a key needs no value
	ExactKeys      bool   // keys keep their case
	FirstSection   string // the section that the file starts in, or "" for none
	// LooseSections accepts headers that configparser would refuse, or take for another
	// section's: a name ends at the first "]", loses its case and the space around it,
	// and may occur twice.
	LooseSections bool
}

// The causes for which a caller can give a remedy in its own terms.
var (
	ErrNoSection = errors.New("this line is in no section")
	ErrNoValue   = errors.New("this line is neither a [section] nor key=value")
	ErrKeyTwice  = errors.New("is already set")
)

// shared is the section whose options all others inherit.
const shared = "DEFAULT"

// An Option is a key and its value, whose lines are joined by "\n".
type Option struct {
	Key, Value string
	Bare       bool // it has no value, not even an empty one
	Line       int
}

// A File is what [Dialect.Parse] read.
type File struct{ sections map[string]*section }

type section struct {
	options []Option
	index   map[string]int // into options, by key
}

// Sections yields the sections' names in no fixed order. DEFAULT is always one.
func (f *File) Sections() iter.Seq[string] { return maps.Keys(f.sections) }

// Options returns those of DEFAULT, each replaced by the section's if it has one, and
// then the section's others. It reports whether there is such a section.
func (f *File) Options(name string) ([]Option, bool) {
	own, inherited := f.sections[name], f.sections[shared]
	if own == nil {
		return nil, false
	}
	options := slices.Clone(inherited.options)
	for _, o := range own.options {
		if i, ok := inherited.index[o.Key]; ok {
			options[i] = o
		} else {
			options = append(options, o)
		}
	}
	return options, true
}

// Key returns a key in the form that an [Option] has it.
func (d Dialect) Key(written string) string {
	if d.ExactKeys {
		return written
	}
	return pystr.Lower(written)
}

// Parse reads the text of the file at path. The error is a [*problem.Problem], which
// shows no value from the file.
func (d Dialect) Parse(path, text string) (*File, error) {
	p := parser{Dialect: d, pos: problem.Pos{File: path}, file: &File{map[string]*section{}}}
	p.enter(shared)
	if p.current = nil; d.FirstSection != "" {
		p.enter(d.FirstSection)
	}
	for line := range strings.Lines(text) {
		p.pos.Line++
		if err := p.line(line); err != nil {
			return nil, err
		}
	}
	p.endValue()
	return p.file, nil
}

type parser struct {
	Dialect
	pos     problem.Pos
	file    *File
	name    string // of current
	current *section
	value   []string // the lines of the last option, while an indented one would continue it
	indent  int      // of that option
}

func (p *parser) line(raw string) error {
	line := pystr.Strip(raw)
	if line == "" {
		if p.value != nil {
			p.value = append(p.value, "")
		}
		return nil
	}
	if line[0] == '#' || line[0] == ';' {
		return nil
	}
	if p.InlineComments {
		line = withoutComment(line)
	}
	indent := utf8.RuneCountInString(raw[:len(raw)-len(strings.TrimLeftFunc(raw, pystr.IsSpace))])
	if p.value != nil && indent > p.indent {
		p.value = append(p.value, line)
		return nil
	}
	p.endValue()
	p.indent = indent
	name, ok := p.header(line)
	if !ok {
		return p.option(line)
	}
	if p.file.sections[name] != nil && name != shared && !p.LooseSections {
		return problem.At(p.pos, "the section [%s] occurs twice", name).Fix("merge the two")
	}
	p.enter(name)
	return nil
}

func withoutComment(line string) string {
	afterSpace := false
	for i, r := range line {
		if r == ';' && afterSpace {
			return pystr.Strip(line[:i])
		}
		afterSpace = pystr.IsSpace(r)
	}
	return line
}

// header returns the name of the section that a line begins, if it begins one.
func (p *parser) header(line string) (name string, ok bool) {
	end := strings.LastIndexByte(line, ']')
	if line[0] != '[' || end < 2 {
		return "", false
	}
	if !p.LooseSections {
		return line[1:end], true
	}
	name, _, _ = strings.Cut(line[1:], "]")
	if name = pystr.Strip(name); strings.EqualFold(name, shared) {
		return shared, true
	}
	return strings.ToLower(name), name != ""
}

func (p *parser) enter(name string) {
	if p.file.sections[name] == nil {
		p.file.sections[name] = &section{index: map[string]int{}}
	}
	p.name, p.current = name, p.file.sections[name]
}

func (p *parser) option(line string) error {
	o := Option{Line: p.pos.Line}
	switch end := strings.IndexAny(line, "=:"); {
	case p.current == nil:
		return problem.At(p.pos, "%w", ErrNoSection)
	case end > 0:
		o.Key, p.value = p.Key(pystr.Strip(line[:end])), []string{pystr.Strip(line[end+1:])}
	case end < 0 && p.BareKeys:
		o.Key, o.Bare = p.Key(line), true
	default:
		return problem.At(p.pos, "%w", ErrNoValue)
	}
	s := p.current
	if i, ok := s.index[o.Key]; ok {
		return problem.At(p.pos, "[%s] %s %w on line %d", p.name, o.Key, ErrKeyTwice, s.options[i].Line).Fix("keep one of the two")
	}
	s.index[o.Key], s.options = len(s.options), append(s.options, o)
	return nil
}

// endValue gives the last option its value, without the blank lines after it.
func (p *parser) endValue() {
	if p.value != nil {
		options := p.current.options
		options[len(options)-1].Value, p.value = strings.TrimRight(strings.Join(p.value, "\n"), "\n"), nil
	}
}
