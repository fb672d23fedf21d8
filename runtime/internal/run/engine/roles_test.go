package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// diamonds returns roles in levels of two, each of which depends on both of the next level.
func diamonds(levels int, entry string) string {
	var b strings.Builder
	for level := range levels {
		for _, side := range "ab" {
			role := fmt.Sprintf("%c%d", side, level)
			fmt.Fprintf(&b, "-- roles/%[1]s/defaults/main.yml --\n{last: %[1]s, %[1]s: 1}\n", role)
			fmt.Fprintf(&b, "-- roles/%[1]s/tasks/main.yml --\n- {name: t, debug: , changed_when: true, notify: %[1]s}\n", role)
			fmt.Fprintf(&b, "-- roles/%[1]s/handlers/main.yml --\n- {name: %[1]s, debug: }\n", role)
			if level+1 < levels {
				fmt.Fprintf(&b, "-- roles/%s/meta/main.yml --\ndependencies: [{role: a%d%s}, {role: b%[2]d%[3]s}]\n", role, level+1, entry)
			}
		}
	}
	return b.String()
}

// No machine could go down each of the 2^40 paths.
func TestDiamondsAreWalkedOnce(t *testing.T) {
	t.Parallel()
	const levels, roles = 40, 79
	for name, tc := range map[string]struct {
		play, entry, startAt string
		tags                 []string
		tasks                int
	}{
		"listed":          {play: "roles: [a0]", tasks: 2 * roles},
		"included":        {play: "tasks: [include_role: {name: a0, public: true}]", tasks: 1 + 2*roles},
		"imported":        {play: "tasks: [import_role: {name: a0}]", tasks: 2 * roles},
		"with keywords":   {play: "roles: [a0]", entry: ", tags: deep, when: true, size: 2", tasks: 2 * roles},
		"left out by tag": {play: "roles: [a0], tasks: [{debug: , tags: other}]", tags: []string{"other"}, tasks: 1},
		"started after":   {play: "roles: [a0], tasks: [{name: end, debug: }]", startAt: "end", tasks: 1},
	} {
		tr := open(t, "h", "-- site.yml --\n- {hosts: all, gather_facts: false, "+tc.play+"}\n"+diamonds(levels, tc.entry))
		tr.Settings.Tags = tc.tags
		r := tr.run("site.yml", engine.Options{StartAt: tc.startAt})
		if got := strings.Count(r.trace(), "@"); r.code != engine.ExitOK || got != tc.tasks {
			t.Errorf("%s: exit %d (%v) after %d tasks, want %d", name, r.code, r.err, got, tc.tasks)
		}
	}
}

// A graph is roles that depend on later ones, and a model of how Ansible goes down every path.
type graph struct {
	needs      [][]edge
	duplicates []bool
	skipped    []bool // its task is

	done          map[edge]bool
	ran, handlers []string
}

type edge struct {
	to  int
	tag string
}

func randomGraph(random *rand.Rand, roles int) *graph {
	g := &graph{needs: make([][]edge, roles), done: map[edge]bool{}}
	for from := range roles {
		g.duplicates, g.skipped = append(g.duplicates, random.IntN(8) == 0), append(g.skipped, random.IntN(8) == 0)
		for _, to := range random.Perm(roles) {
			if to > from && random.IntN(2) == 0 {
				g.needs[from] = append(g.needs[from], edge{to, []string{"", "", "", "x", "y"}[random.IntN(5)]})
			}
		}
	}
	return g
}

func (g *graph) archive() string {
	var b strings.Builder
	for role, needs := range g.needs {
		var entries []string
		for _, e := range needs {
			entries = append(entries, fmt.Sprintf("{role: r%d, tags: [%s]}", e.to, e.tag))
		}
		fmt.Fprintf(&b, "-- roles/r%d/meta/main.yml --\n{allow_duplicates: %v, dependencies: [%s]}\n", role, g.duplicates[role], strings.Join(entries, ", "))
		fmt.Fprintf(&b, "-- roles/r%[1]d/tasks/main.yml --\n- {debug: {msg: 'r%[1]d {{ v%[2]d }}'}, when: %[3]v, changed_when: true, notify: all}\n", role, role%2, !g.skipped[role])
		fmt.Fprintf(&b, "-- roles/r%[1]d/handlers/main.yml --\n- {name: h%[1]d, debug: {msg: h%[1]d}, listen: all}\n", role)
		fmt.Fprintf(&b, "-- roles/r%d/vars/main.yml --\nv%d: %[1]d\n", role, 1-role%2)
	}
	return b.String()
}

// below lists what a role depends on, once for each path.
func (g *graph) below(role int) (all []int) {
	for _, e := range g.needs[role] {
		all = append(append(all, g.below(e.to)...), e.to)
	}
	return all
}

// visit follows an edge in a run that skips the tag x.
func (g *graph) visit(e edge, path []int, selected bool) {
	path, selected = append(slices.Clip(path), e.to), selected && e.tag != "x"
	for _, next := range g.needs[e.to] {
		g.visit(next, path, selected)
	}
	handler := fmt.Sprint("h", e.to)
	g.handlers = append(slices.DeleteFunc(g.handlers, func(h string) bool { return h == handler }), handler)
	switch {
	case !selected || g.done[e] && !g.duplicates[e.to]:
	case g.skipped[e.to]:
		g.ran = append(g.ran, "skipped")
	default:
		g.done[e] = true
		seen := "extra"
		for _, role := range slices.Concat(g.below(0), []int{0}, path, g.below(e.to)) {
			if role%2 != e.to%2 {
				seen = fmt.Sprint(role)
			}
		}
		g.ran = append(g.ran, fmt.Sprintf("r%d %s", e.to, seen))
	}
}

func TestSharedDependenciesKeepOrderPrecedenceAndDuplicates(t *testing.T) {
	t.Parallel()
	for seed := range uint64(25) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 0)), 8)
		tr := open(t, "h", "-- site.yml --\n- {hosts: all, gather_facts: false, vars: {v0: extra, v1: extra}, roles: [r0]}\n"+g.archive())
		tr.Settings.SkipTags = []string{"x"}
		var got []string
		r := tr.run("site.yml", engine.Options{Events: func(e event.Event) {
			if done, ok := e.(event.TaskDone); ok && done.Status == event.Skipped {
				got = append(got, "skipped")
			} else if ok {
				got = append(got, value.Str(done.Values.At("msg")))
			}
		}})
		if g.visit(edge{}, nil, true); len(g.done) > 0 {
			g.ran = append(g.ran, g.handlers...)
		}
		if r.err != nil || !slices.Equal(got, g.ran) {
			t.Errorf("seed %d: %v\n got %q\nwant %q", seed, r.err, got, g.ran)
		}
	}
}

// TestRolesCostLinearly counts allocations as [TestCostIsLinear] does.
func TestRolesCostLinearly(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	for name, tc := range map[string]struct{ section, use, handler, task string }{
		"listed":             {"roles", "rN", "hN", "debug: "},
		"included":           {"tasks", "include_role: {name: rN, public: true}", "hN", "debug: "},
		"templated handlers": {"roles", "rN", "'{{ vN }}'", "debug: "},
		"templated imports":  {"roles", "rN", "hN", "import_tasks: '{{ role_path }}/../../one.yml'"},
	} {
		cost := func(n int) uint64 {
			var uses, roles strings.Builder
			for i := range n {
				numbered := strings.NewReplacer("N", fmt.Sprint(i)).Replace
				uses.WriteString(numbered("  - " + tc.use + "\n"))
				roles.WriteString(numbered("-- roles/rN/defaults/main.yml --\nvN: hN\n" +
					"-- roles/rN/handlers/main.yml --\n- {name: " + tc.handler + ", debug: }\n" +
					"-- roles/rN/tasks/main.yml --\n- {debug: , changed_when: true, notify: hN}\n- " + tc.task + "\n"))
			}
			tr := open(t, "h", "-- one.yml --\n- debug:\n-- warm.yml --\n- {hosts: h, gather_facts: false, tasks: [debug: ]}\n"+
				"-- site.yml --\n- hosts: all\n  gather_facts: false\n  "+tc.section+":\n"+uses.String()+roles.String())
			quiet := engine.Options{Events: func(event.Event) {}}
			tr.run("warm.yml", quiet)
			_, bytes := testenv.Allocations(t, func() {
				if r := tr.run("site.yml", quiet); r.code != engine.ExitOK {
					t.Fatalf("%s: exit %d: %v", name, r.code, r.err)
				}
			})
			return bytes
		}
		if small, large := cost(30), cost(300); large > 11*small {
			t.Errorf("%s: %d bytes for 30 roles, but %d for 300", name, small, large)
		}
	}
}
