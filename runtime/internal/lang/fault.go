package lang

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A source is the text of a template, and where that is.
type source struct {
	text   string
	pos    problem.Pos
	syntax Syntax
	file   bool    // the text is the whole of pos.File, so its lines are the file's
	survey *Survey // nil unless it is compiled for one
}

// A site is a part of a source. The zero site is nowhere.
type site struct {
	src  *source
	span jinja.Span
}

// A fault is an error and the part of a template that caused it.
type fault struct {
	site
	err error
}

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

// blame places err at s, unless something further in has been blamed.
func (s site) blame(err error) error {
	if err == nil {
		return nil
	}
	if u, ok := errors.AsType[Undefined](err); ok {
		return s.claim(u)
	}
	if blamed(err) {
		return err
	}
	return &fault{s, err}
}

func blamed(err error) bool {
	_, ok := errors.AsType[*fault](err)
	return ok
}

func (s site) claim(u Undefined) Undefined {
	if u.src != nil {
		return u
	}
	placed := *u.miss
	placed.site = s
	return Undefined{&placed}
}

func (s site) pos() problem.Pos {
	pos := s.src.pos
	if s.src.file {
		pos.Line = 1 + strings.Count(s.src.text[:s.span.Start], "\n")
	}
	return pos
}

// excerpt shows the line, with the failing part marked.
func (s site) excerpt() string {
	const margin = 60
	before, after := s.src.text[:s.span.Start], s.src.text[s.span.Start:]
	before = strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
	after, _, _ = strings.Cut(after, "\n")
	marked := utf8.RuneCountInString(after[:min(len(after), s.span.End-s.span.Start)])
	if runes := []rune(before); len(runes) > margin {
		before = "…" + string(runes[len(runes)-margin:])
	}
	if runes := []rune(after); len(runes) > margin {
		after, marked = string(runes[:margin])+"…", min(marked, margin)
	}
	if before+after == "" {
		return ""
	}
	return "\n  in: " + strings.ReplaceAll(before+after, "\t", " ") +
		"\n      " + strings.Repeat(" ", utf8.RuneCountInString(before)) + strings.Repeat("^", max(marked, 1))
}

// A shown is an error whose text is final.
type shown struct {
	text string
	err  error
}

func (s *shown) Error() string { return s.text }
func (s *shown) Unwrap() error { return s.err }

// report words err for the user. t is the template that was evaluated, or nil.
//
//	vars.yml:3: 'prot' is undefined
//	  in: http://{{ host }}:{{ prot }}
//	                           ^^^^
//	  used at: site.yml:14
//	  fix: did you mean "port"?
func report(t *Template, err error) error {
	if s, ok := errors.AsType[*shown](err); ok { // by a run within a lookup
		if p, ok := errors.AsType[*problem.Problem](err); ok && errors.Is(p, s) {
			return p
		}
	}
	p := &problem.Problem{Pos: t.Pos()}
	text := err.Error()
	if inner, ok := errors.AsType[*problem.Problem](err); ok && inner.Remedy != "" {
		text, p.Remedy = strings.TrimSuffix(text, "\n  fix: "+inner.Remedy), inner.Remedy
	}
	var at site
	if u, ok := errors.AsType[Undefined](err); ok {
		at = u.site
		if name, ok := u.key.(string); ok {
			p = p.Suggest(name, u.candidates)
		}
	} else if f, ok := errors.AsType[*fault](err); ok {
		at = f.site
	}
	if at.src != nil {
		text += at.excerpt()
		p.Remedy = cmp.Or(at.foreignRemedy(), p.Remedy)
		if p.Pos = at.pos(); t.Pos() != p.Pos && t.Pos() != (problem.Pos{}) {
			text += "\n  used at: " + t.Pos().String()
		}
	}
	p.Cause = &shown{text, err}
	return p
}
