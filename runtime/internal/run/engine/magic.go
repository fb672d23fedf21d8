package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// Magic variables are computed when they are read, and none is a copy.

func (r *run) constants() vars.Layer {
	s := r.project.Settings
	var configFile any
	if s.AnsibleFile != "" {
		configFile = s.AnsibleFile
	}
	tags := s.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	layer := vars.Layer{
		"ansible_version":           {Value: value.DictOf("string", "2.20.3", "full", "2.20.3", "major", 2, "minor", 20, "revision", 3)},
		"ansible_check_mode":        {Value: r.checkMode()},
		"ansible_diff_mode":         {Value: r.options.Diff},
		"ansible_forks":             {Value: r.forks(task.YAML)},
		"ansible_verbosity":         {Value: s.Verbosity},
		"ansible_run_tags":          {Value: value.Strings(tags)},
		"ansible_skip_tags":         {Value: value.Strings(s.SkipTags)},
		"ansible_inventory_sources": {Value: value.Strings(r.project.Inventory.Sources())},
		"ansible_config_file":       {Value: configFile},
		// No Python runs the playbook, but many name this as localhost's interpreter.
		"ansible_playbook_python": {Value: cmp.Or[any](r.project.Python.Interpreter(), "/usr/bin/python3")},
	}
	if r.options.Limit != "" {
		layer["ansible_limit"] = vars.Var{Value: r.options.Limit}
	}
	return layer
}

// runMagic is what every host sees, even through hostvars.
type runMagic struct {
	run *run
	dir string
}

func (m *runMagic) Lookup(name string) (any, bool) {
	switch name {
	case "hostvars":
		return lang.View{Scope: hostvars{m}}, true
	case "groups":
		return m.run.project.Inventory.Groups(), true
	case "playbook_dir":
		return m.dir, true
	}
	return m.run.constant.Lookup(name)
}

// Names leaves out hostvars, so that walking a host's variables comes to an end.
func (m *runMagic) Names() iter.Seq[string] {
	return slices.Values(slices.AppendSeq([]string{"groups", "playbook_dir"}, m.run.constant.Names()))
}

type hostvars struct{ magic *runMagic }

func (v hostvars) Lookup(name string) (any, bool) {
	known, ok := v.magic.run.project.Inventory.Host(name)
	if !ok {
		return nil, false
	}
	h := v.magic.run.hosts.get(known.Name)
	scope, err := v.magic.run.hostScope(h, v.magic.dir)
	if err != nil {
		return lang.Deferred(func() (any, error) { return nil, err }), true
	}
	scope.Magic = v.magic
	return lang.View{Scope: v.magic.run.world.HostVars(v.magic.run.share.View(scope), h.Host, &v.magic.run.hosts)}, true
}

func (v hostvars) Len() int { return v.magic.run.project.Inventory.Len() }

func (v hostvars) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, h := range v.magic.run.project.Inventory.Hosts() {
			if !yield(h.Name) {
				return
			}
		}
	}
}

// HostScope returns what a host sees outside any play: its inventory variables,
// cached facts and extra variables. Dir stands in for the playbook's folder.
func HostScope(p *project.Project, name, dir string) (*vars.Scope, error) {
	r, err := newRun(p, Options{})
	if err != nil {
		return nil, err
	}
	scope, err := r.hostScope(r.hosts.get(name), dir)
	scope.Magic = &runMagic{r, dir}
	return scope, err
}

// taskMagic adds what depends on the play, the batch and the task's place.
type taskMagic struct {
	play  *play
	batch *batch // nil before hosts are chosen
	frame *frame
}

var playNames = []string{
	"hostvars", "ansible_play_name", "ansible_search_path",
	"ansible_role_names", "ansible_play_role_names", "ansible_dependent_role_names", "role_names",
	"ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts",
	"role_name", "role_path", "role_uuid", "ansible_role_name", "ansible_collection_name",
	"ansible_parent_role_names", "ansible_parent_role_paths",
}

func (m *taskMagic) Names() iter.Seq[string] {
	names := slices.DeleteFunc(slices.Clone(playNames), func(name string) bool {
		_, ok := m.Lookup(name)
		return !ok
	})
	return slices.Values(slices.AppendSeq(names, m.play.magic.Names()))
}

func (m *taskMagic) Lookup(name string) (any, bool) {
	switch name {
	case "ansible_play_name":
		return m.play.name, true
	case "ansible_search_path":
		return m.searchPath(), true
	case "ansible_play_role_names", "role_names", "ansible_dependent_role_names", "ansible_role_names":
		return m.play.additions.exposed.Load().names(name), true
	case "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts":
		return m.hosts(name)
	case "role_name", "role_path", "role_uuid", "ansible_role_name", "ansible_collection_name", "ansible_parent_role_names", "ansible_parent_role_paths":
		return m.role(name)
	}
	return m.play.magic.Lookup(name)
}

func (m *taskMagic) hosts(name string) (any, bool) {
	switch {
	case m.batch == nil:
		return nil, false
	case m.play.run.share.Sliced():
		return slicedHosts(name), true
	case name == "ansible_play_hosts_all":
		return m.batch.listed.roster.Load().all, true
	case name == "ansible_play_hosts":
		return m.batch.listed.roster.Load().remaining(m.play), true
	}
	return m.batch.hosts.remaining(m.play), true
}

func (m *taskMagic) role(name string) (any, bool) {
	use := m.frame.role
	switch {
	case use == nil:
		return nil, false
	case name == "role_name":
		return use.ShortName(), true
	case name == "role_path":
		return use.Path, true
	case name == "role_uuid":
		id := sha256.Sum256([]byte(use.Key))
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]), true
	case name == "ansible_role_name":
		return use.Name, true
	case name == "ansible_collection_name" && use.Collection == "":
		return nil, true
	case name == "ansible_collection_name":
		return use.Collection, true
	}
	var parents []any
	for ; use.parent != nil; use = use.parent {
		switch {
		case !use.Included:
		case name == "ansible_parent_role_names":
			parents = append(parents, use.parent.Name)
		default:
			parents = append(parents, use.parent.Path)
		}
	}
	return parents, parents != nil
}

// searchPath is where a task's files are looked for: its roles from the inside
// out, then beside its own file, then beside the playbook.
func (m *taskMagic) searchPath() []any {
	var path []any
	add := func(dir string) {
		if !slices.Contains(path, any(dir)) {
			path = append(path, dir)
		}
	}
	for use := m.frame.role; use != nil; use = use.parent {
		add(use.Path)
	}
	if dir, err := localpath.Abs(filepath.Dir(m.frame.pos.File)); err == nil && m.frame.pos.File != "" {
		add(dir)
	}
	add(m.play.written.Dir)
	return path
}

// A roster is hosts in order. It lists those still in play at most once for
// each change, however many tasks ask.
type roster struct {
	members []*host
	all     []any

	mu       sync.Mutex
	left     []any
	removals uint64
}

func newRoster(members []*host) *roster {
	r := &roster{members: members, all: make([]any, len(members))}
	for i, h := range members {
		r.all[i] = h.Name
	}
	return r
}

func (r *roster) remaining(p *play) []any {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := p.run.removals.Load(); r.left == nil || r.removals != now {
		r.left, r.removals = make([]any, 0, len(r.members)), now
		for i, h := range r.members {
			if !p.hasLeft(h) && h.health() == onward {
				r.left = append(r.left, r.all[i])
			}
		}
	}
	return r.left
}

// checkMode is the value of ansible_check_mode. A plan is of a real run, and has to know what reads it.
func (r *run) checkMode() any {
	if r.options.Plan {
		return lang.Doubted(false, outside.CheckMode)
	}
	return r.options.Check
}
