// Package source reads a project's files into one tree of [Node], whether they
// are YAML, JSON or TOML, vaulted or not. Make one [Reader] for a run.
//
// Only here does text become a template, so text from anywhere else is never
// evaluated. A byte order mark and CRLF line ends change nothing.
package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Reader reads files, and parses each once for as long as it is unchanged.
// Goroutines may share it.
type Reader struct {
	// DuplicateKey is what a key that a YAML map has twice gives: "error", "ignore",
	// or else a warning. Set it before the first use.
	DuplicateKey string
	// AsText reads YAML's numbers, dates and booleans as the text that they are written in.
	AsText bool

	engine    *lang.Engine // nil if values are as written
	evaluator *lang.Engine // even then
	keys      *vault.Keyring
	warn      func(string)
	*cache
	secrets *secret.Set
	vaulted bool // it parses a file that was: see [Reader.Source]
}

type cache struct {
	mu    sync.Mutex
	files map[string]*file
}

// NewReader returns a Reader that compiles templates with e. Without an engine,
// values are as written, for showing: see [Tagged]. Keys and warn may be nil too.
func NewReader(e *lang.Engine, keys *vault.Keyring, warn func(string)) *Reader {
	if warn == nil {
		warn = func(string) {}
	}
	return &Reader{engine: e, evaluator: e, keys: keys, warn: warn, cache: &cache{files: map[string]*file{}}, secrets: new(secret.Set)}
}

// A file is one version of a file.
type file struct {
	info  fs.FileInfo
	node  func() (*Node, error)
	layer func() (vars.Layer, error)
}

// open returns path's current version: a play may write a file and then include it.
func (r *Reader) open(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if f := r.files[path]; f != nil && os.SameFile(f.info, info) && f.info.Size() == info.Size() && f.info.ModTime().Equal(info.ModTime()) {
		return f, nil
	}
	f := &file{info: info}
	f.node = sync.OnceValues(func() (*Node, error) {
		data, parser, err := r.Source(path)
		if err != nil {
			return nil, err
		}
		return parser.Parse(data, path)
	})
	f.layer = sync.OnceValues(func() (vars.Layer, error) {
		n, err := f.node()
		if err != nil {
			return nil, err
		}
		return n.Layer()
	})
	r.files[path] = f
	return f, nil
}

// File returns the tree of a file. For a missing one the error is [fs.ErrNotExist].
func (r *Reader) File(path string) (*Node, error) {
	f, err := r.open(path)
	if err != nil {
		return nil, err
	}
	return f.node()
}

// Parsed returns the paths of the files that [Reader.File] and [Reader.Vars] have been asked for, and found.
func (r *Reader) Parsed() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.files))
}

// unreadable leaves the place to the caller, who knows what asked for the file.
func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// Clean returns text without a byte order mark, and with LF for CRLF and CR.
func Clean(data []byte) []byte {
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// Lasting reports whether path is a file that a later run can read too.
func Lasting(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/")
}

// IsTOML reports whether a file's name ends in .toml, in any letter case.
func IsTOML(name string) bool { return strings.EqualFold(filepath.Ext(name), ".toml") }

// Parse returns the tree of data: TOML if name ends in .toml, and otherwise, as
// in Ansible, JSON if it is valid as such and else YAML.
func (r *Reader) Parse(data []byte, name string) (*Node, error) {
	b := binder{reader: r, file: name, syntax: lang.Jinja}
	var tree *yamldata.Node
	var err error
	if data = Clean(data); IsTOML(name) {
		b.syntax = lang.Expr
		tree, err = parseTOML(data, name)
	} else if tree, err = parseJSON(data, name); err != nil {
		b.shared = map[binding]*Node{}
		tree, err = r.parseYAML(data, name)
	}
	if err != nil {
		return nil, err
	}
	return b.bind(tree, false)
}

// JSON is Parse for what must be JSON, such as a program's output.
func (r *Reader) JSON(data []byte, name string) (*Node, error) {
	tree, err := parseJSON(Clean(data), name)
	if err != nil {
		return nil, err
	}
	return (&binder{reader: r, file: name, syntax: lang.Jinja}).bind(tree, false)
}

func (r *Reader) parseYAML(data []byte, name string) (*yamldata.Node, error) {
	var refused error
	tree, err := yamldata.Parser{
		File: name, AsText: r.AsText,
		Tags: []string{tagUnsafe, tagExpr, tagVault, tagOldVault},
		Duplicate: func(first, last yamldata.Field) {
			fault := problem.At(problem.Pos{File: name, Line: last.Line}, "duplicate key %v replaces the one on line %d", last, first.Line)
			switch r.DuplicateKey {
			case "error":
				refused = cmp.Or(refused, error(fault.Fix("keep one of the two")))
			case "ignore":
			default:
				r.warn(fault.Error())
			}
		},
	}.Parse(data)
	return tree, cmp.Or(err, refused)
}
