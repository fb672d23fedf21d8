// Package problem describes faults that drover's user can fix. Every such
// error names its place, its cause and, where there is one, its remedy.
package problem

import (
	"errors"
	"fmt"
	"strconv"
)

// A Pos is a place in what the user gave. Where that has no lines, as on the
// command line, Within names the place instead.
type Pos struct {
	File   string
	Line   int    // from 1; 0 when unknown
	Within string // such as `play "web", task 3`
}

// String gives "site.yml:14", or `site.toml: play "web", task 3`.
func (p Pos) String() string {
	switch {
	case p.Line > 0:
		return p.File + ":" + strconv.Itoa(p.Line)
	case p.File != "" && p.Within != "":
		return p.File + ": " + p.Within
	}
	return p.File + p.Within
}

// A Problem is a fault that the playbook's author can fix. It prints as:
//
//	site.yml:14: /srv/app is a file, not a link
//	  fix: move it away, or set "force: true"
type Problem struct {
	Pos    Pos
	Cause  error
	Remedy string
}

// At returns a Problem whose cause is formatted as by [fmt.Errorf].
func At(pos Pos, format string, args ...any) *Problem {
	return &Problem{Pos: pos, Cause: fmt.Errorf(format, args...)}
}

// New returns a Problem whose place is not known yet. See [Locate].
func New(format string, args ...any) *Problem { return At(Pos{}, format, args...) }

// Fix sets the remedy and returns p.
func (p *Problem) Fix(format string, args ...any) *Problem {
	p.Remedy = fmt.Sprintf(format, args...)
	return p
}

// Locate gives err a place, unless it already has one or is nil.
func Locate(pos Pos, err error) error {
	if err == nil {
		return nil
	}
	if p, ok := errors.AsType[*Problem](err); ok && p.Pos != (Pos{}) {
		return err
	}
	return &Problem{Pos: pos, Cause: err}
}

func (p *Problem) Unwrap() error { return p.Cause }

func (p *Problem) Error() string {
	text := p.Cause.Error()
	if p.Pos != (Pos{}) {
		text = p.Pos.String() + ": " + text
	}
	if p.Remedy != "" {
		text += "\n  fix: " + p.Remedy
	}
	return text
}

// A Failure is an error that says which plugin or function it came from, so that
// no caller need say it again.
type Failure struct {
	Of  string // such as "the filter quote"
	Err error
}

func (f *Failure) Unwrap() error { return f.Err }
func (f *Failure) Error() string { return f.Of + " failed: " + f.Err.Error() }
