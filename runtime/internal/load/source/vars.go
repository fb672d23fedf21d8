package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Extensions are the endings of data files, in the order that they are tried.
var Extensions = []string{".yml", ".yaml", ".json", ".toml"}

// Vars returns the variables in a file. Every caller shares the one Layer.
func (r *Reader) Vars(path string) (vars.Layer, error) {
	f, err := r.open(path)
	if err != nil {
		return nil, err
	}
	return f.layer()
}

// PlayVars is [Reader.Vars] for one of a play's vars_files, which may also hold a
// list of maps.
func (r *Reader) PlayVars(path string) (all vars.Layer, err error) {
	root, err := r.File(path)
	if err != nil || root.Null() || root.Kind != List {
		return r.Vars(path)
	}
	for _, item := range root.Items {
		layer, err := item.Layer()
		if err != nil {
			return nil, err
		}
		all.Absorb(layer)
	}
	return all, nil
}

// VarsAt returns the variables in the files that [VarsFiles] finds.
func (r *Reader) VarsAt(dir, name string) (vars.Stack, error) {
	paths, err := VarsFiles(dir, name)
	if err != nil {
		return nil, err
	}
	var stack vars.Stack
	for _, path := range paths {
		layer, err := r.Vars(path)
		if err != nil {
			return nil, err
		}
		stack = stack.With(layer)
	}
	return stack, nil
}

// VarsFiles finds the first of dir/name and dir/name with one of [Extensions].
// If that is a folder it gives the data files at any depth there, in name order.
func VarsFiles(dir, name string) ([]string, error) {
	for _, ext := range slices.Concat([]string{""}, Extensions) {
		path := filepath.Join(dir, name+ext)
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		case err != nil:
			return nil, unreadable(path, err)
		case info.IsDir():
			return dataFiles(path, []fs.FileInfo{info})
		default:
			return []string{path}, nil
		}
	}
	return nil, nil
}

func dataFiles(dir string, above []fs.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	var paths []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		ext := filepath.Ext(name)
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || ext != "" && !slices.Contains(Extensions, ext) {
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			return nil, unreadable(path, err)
		case !info.IsDir():
			paths = append(paths, path)
		case slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }):
			return nil, problem.At(problem.Pos{File: path}, "this links to a folder that holds it").Fix("remove the link")
		case ext == "":
			inner, err := dataFiles(path, append(above, info))
			if err != nil {
				return nil, err
			}
			paths = append(paths, inner...)
		}
	}
	return paths, nil
}
