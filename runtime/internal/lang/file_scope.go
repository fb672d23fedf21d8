package lang

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A fileScope adds the variables that describe a template file.
type fileScope struct {
	Scope
	ctx       context.Context
	engine    *Engine
	path      string
	src, dest any // as the task gave them
}

func (s *fileScope) Lookup(name string) (any, bool) {
	if strings.HasPrefix(name, "template_") {
		if v, ok := s.describe(name); ok {
			return v, true
		}
	}
	v, ok := s.Scope.Lookup(name)
	if !ok && name == "ansible_managed" {
		return Deferred(s.stamp), true
	}
	return v, ok
}

func (s *fileScope) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield("ansible_managed") {
			s.Scope.Names()(yield)
		}
	}
}

func (s *fileScope) describe(name string) (any, bool) {
	var get func() (any, error)
	switch name {
	case "template_path":
		return s.src, true
	case "template_destpath":
		return s.dest, true
	case "template_run_date":
		return naive(outside.Time(s.ctx, s.engine.options.Now).Local()), true
	case "template_fullpath":
		if filepath.IsAbs(s.path) {
			return s.path, true // cleaning it would send a ".." after a link elsewhere
		}
		get = func() (any, error) { return localpath.Abs(s.path) }
	case "template_host":
		get = func() (any, error) { return os.Hostname() }
	case "template_mtime":
		get = s.fromStat(func(info fs.FileInfo) any { return naive(info.ModTime()) })
	case "template_uid":
		get = s.fromStat(ownerOf)
	}
	return Deferred(get), get != nil
}

// stamp fills in the setting ansible_managed. The file's name and the like enter as
// variables, so that nothing in them is read as a date's layout or a template.
func (s *fileScope) stamp() (any, error) {
	pos := problem.Pos{File: "the setting ansible_managed"}
	text, err := value.FormatBraces(s.engine.options.Managed, nil, managedFields)
	if err != nil {
		return nil, problem.At(pos, "%w", err).Fix("use {file}, {uid} and {host}, and double any other brace")
	}
	if !strings.Contains(text, "%") {
		return s.engine.Text(text, Jinja, pos), nil
	}
	return s.fromStat(func(info fs.FileInfo) any {
		return s.engine.Text(value.Time{At: info.ModTime(), Zoned: true}.Strftime(text), Jinja, pos)
	})()
}

var managedFields = value.DictOf("file", "{{ template_path }}", "uid", "{{ template_uid }}", "host", "{{ template_host }}")

func (s *fileScope) fromStat(read func(fs.FileInfo) any) func() (any, error) {
	return func() (any, error) {
		info, err := os.Stat(s.path)
		if err != nil {
			return nil, err
		}
		return read(info), nil
	}
}

func ownerOf(info fs.FileInfo) any {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	if owner, err := user.LookupId(strconv.Itoa(int(stat.Uid))); err == nil {
		return owner.Username
	}
	return int(stat.Uid)
}

// naive gives what t's clock shows, without its zone.
func naive(t time.Time) value.Time {
	_, offset := t.Zone()
	return value.Time{At: t.Add(time.Duration(offset) * time.Second).UTC().Truncate(time.Microsecond)}
}
