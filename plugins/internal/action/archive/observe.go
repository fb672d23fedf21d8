package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A survey is what a task finds on the target.
type survey struct {
	expanded, excluded []string
	globbed            bool
	sources            []source // sorted, and at least one
	dest               destination
	programs           []string
}

// A source is one of the task's paths, seen through a link.
type source struct {
	abi.Entry
	below []abi.Entry // with whole paths
}

type destination struct {
	files.Node // seen through a link
	name       string
	folder     abi.Entry
}

func (d destination) is(e abi.Entry) bool { return e.Kind == abi.File && same(d.Entry, e) }

func (d destination) isIn(e abi.Entry) bool { return e.Kind == abi.Directory && same(d.folder, e) }

func same(a, b abi.Entry) bool { return a.Kind == b.Kind && a.Device == b.Device && a.Inode == b.Inode }

// listPrograms prints those that the target has. BusyBox's cp and tar lack options that are needed.
const listPrograms = `for program in cmp gzip bzip2 xz zip unzip; do command -v $program >/dev/null && echo $program; done
case $(cp --version 2>&1) in *GNU*) echo cp; esac
case $(tar --version 2>&1) in *GNU*) echo tar; esac`

func (a *archive) observe(h *sdk.Host) (found survey, err error) {
	if found.expanded, err = expand(h, a.paths); err != nil {
		return found, err
	}
	if found.excluded, err = expand(h, a.excluded); err != nil {
		return found, err
	}
	found.globbed = slices.ContainsFunc(a.paths, isPattern)
	excluded := slices.Sorted(slices.Values(found.excluded))
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(found.expanded))), func(path string) bool {
		_, isExcluded := slices.BinarySearch(excluded, path)
		return isExcluded
	})
	if len(paths) == 0 {
		return found, sdk.Errorf("no source is left of %s", strings.Join(a.paths, ", ")).Fix("check path and exclude_path")
	}

	name := cmp.Or(a.dest, paths[0]+"."+a.format)
	probe, folder, programs := a.Probe(name, true), &abi.Stat{Path: files.Dir(name), Follow: true}, tool.QueryScript(listPrograms)
	looks, stats := append(files.Ops(probe), folder, programs), make([]abi.Stat, len(paths))
	for i, path := range paths {
		stats[i] = abi.Stat{Path: path, Follow: true}
		looks = append(looks, &stats[i])
	}
	if err := h.Do(looks...); err != nil {
		return found, err
	}
	found.programs, found.sources = tool.Lines(programs.Stdout), make([]source, len(paths))
	if dest := probe.Node(); dest.Path != name {
		folder = &abi.Stat{Path: files.Dir(dest.Path), Follow: true}
		err = h.Do(folder)
	}
	found.dest = destination{probe.Node(), name, folder.Entry}
	for i, stat := range stats {
		found.sources[i].Entry = stat.Entry
		found.sources[i].Path = stat.Path
	}
	if err != nil {
		return found, err
	}
	return found, walk(h, found.sources)
}

// walk lists the sources that are directories.
func walk(h *sdk.Host, sources []source) error {
	var looks []abi.Op
	lists := make([]*abi.List, len(sources))
	for i, s := range sources {
		if s.Kind == abi.Directory {
			lists[i] = &abi.List{Path: cmp.Or(s.Resolved, s.Path), Paged: true}
			looks = append(looks, lists[i])
		}
	}
	err := h.Do(looks...)
	for i := 0; i < len(sources) && err == nil; i++ {
		if s := &sources[i]; lists[i] != nil {
			err = files.Pages(h, lists[i], func(entries []abi.Entry) error {
				for _, e := range entries {
					s.below = append(s.below, abi.Entry{Path: files.Join(s.Path, e.Path), Kind: e.Kind, Device: e.Device, Inode: e.Inode})
				}
				return nil
			})
		}
	}
	return err
}

func isPattern(path string) bool { return strings.ContainsAny(path, "*?") }

// expand replaces each pattern among paths by its matches.
func expand(h *sdk.Host, paths []string) ([]string, error) {
	var looks []abi.Op
	globs := make([]abi.Glob, len(paths))
	for i, path := range paths {
		if isPattern(path) {
			globs[i].Pattern, looks = path, append(looks, &globs[i])
		} else {
			globs[i].Paths = []string{path}
		}
	}
	err := h.Do(looks...)
	expanded := []string{}
	for _, g := range globs {
		expanded = append(expanded, g.Paths...)
	}
	return expanded, err
}

// excludes reports whether a member is to be left out.
func (a *archive) excludes(path, name string) bool {
	if a.format == "zip" {
		name = path
	}
	return slices.ContainsFunc(a.patterns, func(pattern string) bool { return glob.Match(pattern, name) })
}
