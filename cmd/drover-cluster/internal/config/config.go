// Package config reads the workers' file: the jobs, what they run on and with, and
// who may launch them. Call [Load]. What it returns is consistent, and its paths
// are absolute, except for those inside a project.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A File is the workers' file.
type File struct {
	Version int
	// HeartbeatTimeout is the silence after which a slice counts as lost.
	HeartbeatTimeout time.Duration `toml:"heartbeat_timeout"`
	// Key is the file of an SSH key that all workers share. They open sealed values with it, and sign for schedules.
	Key string
	// KeepFiles is how long a worker keeps the files that a slice wrote in its copy of the project.
	KeepFiles time.Duration `toml:"keep_files"`

	Jobs        map[string]*Job
	Schedules   map[string]*Schedule
	Inventories map[string]*Inventory
	Credentials map[string]*Credential
	Users       map[string]*User
	Roles       map[string]*Role

	path   string
	owners map[string]string // users' names, by their keys' fingerprints
	key    *WorkersKey
}

// A Job is a playbook of a project, which is a Folder, or a Git URL and its Ref.
type Job struct {
	Folder, Git, Ref string
	Playbook         string
	Inventory        string
	Credentials      []string
	Slices           int
	SliceAnyway      bool     `toml:"slice_anyway"`
	Repeatable       bool     // a lost slice may run again
	Vars             []string // those that a caller may set
	Settings         map[string]Setting

	Description string
	Variables   map[string]*order.Variable // more that a caller may set, with their rules
	Allow       []string                   // which of "diff", "tags" and "skip_tags" a launch may have
	Concurrent  bool                       // several launches may change its hosts at once
	Approval    *Approval
	Notify      []*Notice

	declared []string // the names of Variables, in the file's order
}

// An Inventory is sources as -i takes them: beside the file, or in the job's project.
type Inventory struct {
	Sources   []string
	InProject bool `toml:"in_project"`
}

// A Setting is a value of drover.toml's, as the text that a flag would give.
type Setting string

// UnmarshalTOML takes a scalar, or a list of them.
func (s *Setting) UnmarshalTOML(v any) error {
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	var texts []string
	for _, item := range list {
		switch item.(type) {
		case string, bool, int64, float64:
			texts = append(texts, fmt.Sprint(item))
		default:
			return errors.New("a setting is text, a number, a boolean or a list of those")
		}
	}
	*s = Setting(strings.Join(texts, ","))
	return nil
}

// Load reads and checks a workers' file, and reports its unknown keys, or else all
// that is wrong with it.
func Load(path string) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := readText(path)
	if err != nil {
		return nil, problem.New("cannot read the workers' file: %w", err).Fix("name it with --config")
	}
	f := &File{HeartbeatTimeout: time.Minute, KeepFiles: 90 * 24 * time.Hour, path: path, owners: map[string]string{}}
	c := checker{File: f}
	var tables map[string]any
	if _, err := toml.Decode(text, &tables); err == nil { // or else it fails again below
		if c.written("", tables, reflect.TypeFor[File]()); len(c.faults) > 0 {
			return nil, errors.Join(c.faults...)
		}
	}
	meta, err := toml.Decode(text, f)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, problem.At(problem.Pos{File: path, Line: syntax.Position.Line}, "%s", syntax.Message)
	}
	switch {
	case err != nil:
		return nil, problem.At(problem.Pos{File: path}, "%w", err).Fix(`write text as "a", a list as ["a"], a table as [jobs.NAME], and numbers and booleans without quotes`)
	case f.Version != 1:
		return nil, problem.At(problem.Pos{File: path}, "the file is not of version 1, which this release reads").Fix(`begin it with "version = 1"`)
	}
	f.noteOrder(meta.Keys())
	if c.unknown(meta.Undecoded()); len(c.faults) == 0 { // or else most faults would follow from a misspelling
		c.check()
	}
	if len(c.faults) > 0 {
		return nil, errors.Join(c.faults...)
	}
	return f, nil
}

// readText returns a file's text, however an editor saved it.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}
