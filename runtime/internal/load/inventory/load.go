package inventory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A loader reads sources into a graph.
type loader struct {
	reader    *source.Reader // of the source being read, which may be vaulted
	files     *source.Reader // of group_vars and host_vars
	options   Options
	graph     *graph
	groupName func(string) string
	origin    vars.Layer // of the source being read
	done      []string   // the files and host lists read so far
}

// Missing returns an error if a source is no list of hosts, and does not exist.
func Missing(source string) error {
	if _, err := os.Stat(source); !errors.Is(err, fs.ErrNotExist) || strings.Contains(source, ",") {
		return nil
	}
	return problem.At(problem.Pos{File: source}, "the inventory does not exist").Fix("check the path; a list of hosts needs a comma, as in: -i %s,", source)
}

func (l *loader) load(ctx context.Context, sources []string) error {
	for _, name := range sources {
		info, err := os.Stat(name)
		switch {
		case err != nil && strings.Contains(name, ","):
			err = l.hostList(name)
		case errors.Is(err, fs.ErrNotExist):
			err = cmp.Or(Missing(name), err)
		case err == nil:
			err = l.source(ctx, name, info)
		}
		if err != nil {
			return err
		}
	}
	for _, g := range l.graph.groupOrder {
		l.graph.adopt(g)
	}
	for _, h := range l.graph.hostOrder {
		l.graph.place(h)
	}
	return nil
}

func (l *loader) source(ctx context.Context, name string, info fs.FileInfo) error {
	dir, err := localpath.Abs(name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		l.graph.dirs = append(l.graph.dirs, dir)
		return l.folder(ctx, name)
	}
	l.graph.dirs = append(l.graph.dirs, filepath.Dir(dir))
	return l.file(ctx, name, info)
}

func (l *loader) hostList(list string) error {
	l.origin = vars.Layer{"inventory_file": {Value: list}, "inventory_dir": {Value: "None"}} // text, as in Ansible
	for _, name := range nonBlank(strings.Split(list, ",")) {
		if err := l.addHosts(l.graph.groups[ungrouped], name, nil, problem.Pos{Within: "the list of hosts"}); err != nil {
			return err
		}
	}
	l.done = append(l.done, list)
	return nil
}

// folder reads the files at any depth, in name order. The system's limit on
// links in a path ends a loop of them.
func (l *loader) folder(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if skip, err := l.ignores(entry.Name()); err != nil {
			return err
		} else if skip {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			err = l.folder(ctx, path)
		} else if err == nil {
			err = l.file(ctx, path, info)
		}
		if p, ok := errors.AsType[*problem.Problem](err); ok && p.Remedy == "" {
			p.Remedy = "if this file is no inventory, move it out of " + dir + " or list its ending in inventory_ignore_extensions"
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) ignores(name string) (bool, error) {
	if name[0] == '.' || name == "group_vars" || name == "host_vars" || name == "vars_plugins" ||
		slices.ContainsFunc(l.options.IgnoreExtensions, func(ext string) bool { return strings.HasSuffix(name, ext) }) {
		return true, nil
	}
	for _, pattern := range l.options.IgnorePatterns {
		re, err := pyregexp.Compile(pattern, 0)
		if err != nil {
			return false, problem.New("inventory_ignore_patterns: %w", err)
		}
		if m, err := re.Search(name); m != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

func (l *loader) file(ctx context.Context, path string, info fs.FileInfo) error {
	abs, err := localpath.Abs(path)
	if err != nil {
		return err
	}
	l.origin = vars.Layer{"inventory_file": {Value: abs}, "inventory_dir": {Value: filepath.Dir(abs)}}
	defer func() { l.done = append(l.done, abs) }()
	data, parser, err := l.reader.Source(path)
	if err != nil {
		return err
	}
	defer func(usual *source.Reader) { l.reader = usual }(l.reader)
	l.reader = parser
	data = source.Clean(data)
	// The executable bit alone does not tell: some file systems set it on everything.
	shebang := bytes.HasPrefix(data, []byte("#!"))
	switch executable := info.Mode()&0o111 != 0; {
	case executable && (shebang || bytes.IndexByte(data, 0) >= 0):
		return l.script(ctx, abs)
	case source.IsTOML(path) || looksLikeYAML(data):
		err = l.document(ctx, data, path)
	default:
		err = l.ini(string(data), path)
	}
	if err != nil && shebang {
		return problem.At(problem.Pos{File: path}, "this inventory script is not executable").Fix("chmod +x %s", path)
	}
	return err
}

// looksLikeYAML goes by the first line that says something, since an inventory's
// name need not tell its format.
func looksLikeYAML(data []byte) bool {
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return regexp.MustCompile(`^(---|%YAML|\{|- |("[^"]*"|'[^']*'|[^\s=;\[]*[^\s=:]) *:(\s|$))`).Match(line)
		}
	}
	return false
}

// addHosts defines the hosts that a name with ranges and a port stands for.
func (l *loader) addHosts(g *group, written string, layer vars.Layer, pos problem.Pos) error {
	name, port := SplitPort(written)
	names, err := expand(name)
	if err != nil {
		return problem.Locate(pos, err)
	}
	first := layer
	if port != 0 {
		first = vars.Join(vars.Layer{"ansible_port": {Value: port, Pos: pos}}, layer)
	}
	for _, name := range names {
		own := layer
		if l.graph.hosts[name] == nil { // as in Ansible, only a host's first mention gives its port
			own = first
		}
		if err := l.addHost(g, name, own, pos); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addHost(g *group, name string, layer vars.Layer, pos problem.Pos) error {
	if name == "" {
		return problem.At(pos, "a host's name cannot be empty")
	}
	h, _ := l.graph.addHost(name, l.origin)
	if len(l.graph.hosts) > maxHosts {
		return problem.At(pos, "the inventory has more than the limit of %d hosts", maxHosts).Fix("check the ranges")
	}
	h.vars = vars.Join(h.vars, l.options.over(h.vars, layer))
	l.graph.join(g, h)
	return nil
}

const priorityVar = "ansible_group_priority"

func (l *loader) setGroup(g *group, layer vars.Layer) error {
	if v, ok := layer[priorityVar]; ok {
		if g.priority, ok = value.Int(lang.Plain(v.Value)); !ok {
			return problem.At(v.Pos, "%s must be a whole number", priorityVar).Fix("write one such as 10; the default is 1")
		}
		delete(layer, priorityVar)
	}
	g.vars = vars.Join(g.vars, l.options.over(g.vars, layer))
	return nil
}
