package playbook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// Where roles depend on the same roles in turn, each level doubles the paths to the last.
// So a role's dependencies are loaded once, and shared by all uses that they would come
// out the same for.

// dependencies are those of one role.
type dependencies struct {
	roles           []*Role
	files           RoleFiles
	tasks, handlers []*Task
}

// A dependenciesKey is a role, and all of a [place] that decides which faults refuse a run.
type dependenciesKey struct {
	play                               *Play
	path, collection                   string
	conditional, handled, mayHaveEnded bool
	tags                               TagMarks
	knownTags                          bool
	moduleDefaults                     *Task // the innermost block that has any
}

// dependencies loads the entries in the metadata of the role that at is inside.
func (b *builder) dependencies(entries []*source.Node, meta string, at place) *dependencies {
	key := dependenciesKey{
		play: at.play, path: at.role.Path, collection: at.role.Collection,
		conditional: at.conditional, handled: at.handled, mayHaveEnded: b.mayHaveEnded,
	}
	key.tags, key.knownTags = b.tagFilter().WrittenMarks(at.tags())
	for _, outer := range at.around {
		if len(outer.ModuleDefaults) > 0 {
			key.moduleDefaults = outer
		}
	}
	if d := b.shared[key]; d != nil {
		return d
	}

	d, before := new(dependencies), b.pathBound
	at.files = extend(at.files, meta)
	for _, entry := range entries {
		tasks, handlers := b.listedRole(entry, at)
		for _, t := range tasks {
			d.roles = append(d.roles, t.Block.Role)
		}
		d.tasks, d.handlers = append(d.tasks, tasks...), append(d.handlers, handlers...)
	}
	if d.files = filesOf(d.roles); b.pathBound == before {
		b.shared[key] = d
	}
	return d
}

// replaceable reports whether a later use of these handlers leaves nothing to an earlier one.
// It does not if their names can differ, or if one listens without a name.
func replaceable(handlers []*Task) bool {
	for t := range Walk(handlers) {
		if t.Block == nil && (!lang.Constant(t.Name) || written(t.Name) == "" && len(t.Listen) > 0) {
			return false
		}
	}
	return true
}

// lastUses keeps each shared block of handlers in its last place only. There it beats all
// its earlier uses, since only [replaceable] handlers are shared.
func lastUses(handlers []*Task) []*Task {
	seen := map[*Task]bool{}
	var prune func(list []*Task) []*Task
	prune = func(list []*Task) (kept []*Task) {
		for _, t := range slices.Backward(list) {
			if seen[t] {
				continue
			}
			if t.Block != nil {
				seen[t] = true
				block := *t.Block
				block.Body, t = prune(block.Body), new(*t)
				t.Block = &block
			}
			kept = append(kept, t)
		}
		slices.Reverse(kept)
		return kept
	}
	return prune(handlers)
}

// dependencyCycle reports whether a role's dependencies are already being loaded.
func (b *builder) dependencyCycle(meta string, pos problem.Pos, at place) bool {
	start := slices.IndexFunc(at.roles, func(r *Role) bool { return r.Path == at.role.Path })
	if !slices.Contains(at.files, meta) {
		return b.cycle(at.files, meta, pos)
	}
	var names []string
	for _, r := range at.roles[start:] {
		names = append(names, r.Name)
	}
	b.add(problem.At(pos, "these roles depend on each other: %s", strings.Join(names, " -> ")).Fix("remove one of the dependencies"))
	return true
}

// galaxyDependency gives a name to a dependency that is written for
// ansible-galaxy: by its src, or as "src,version,name".
func galaxyDependency(n *source.Node) *source.Node {
	src, ok := cmp.Or(n.Field("src"), n).Text()
	if !ok || n.Field("role") != nil || n.Field("name") != nil || n.Kind == source.Scalar && !strings.Contains(src, ",") {
		return n
	}
	parts := strings.Split(src, ",")
	name := parts[0]
	if len(parts) > 2 {
		name = parts[2]
	} else if strings.Contains(name, "://") || strings.Contains(name, "@") {
		name = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(name), ".git"), ".tar.gz")
	}
	named := without(n, "src", "scm", "version")
	named.Fields = append(named.Fields, source.Field{Key: "role", Pos: n.Pos, Node: n.WithScalar(strings.TrimSpace(name))})
	return named
}
