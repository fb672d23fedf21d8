package engine_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// A node is a random task: a leaf, a block, or an include of its body.
type node struct {
	name                 string
	body, rescue, always []*node
	included             bool
	items                int // of a loop; 0 for none
	throttle             int
	once, ignore, notify bool
}

type generator struct {
	*rand.Rand
	prefix string
	leaves map[string]*node
	files  strings.Builder
}

func (g *generator) list(depth, least int) []*node {
	list := make([]*node, least+g.IntN(3))
	for i := range list {
		n := &node{name: fmt.Sprintf("%st%d", g.prefix, len(g.leaves))}
		g.leaves[n.name], list[i] = n, n
		if g.IntN(5) == 0 {
			n.items = 1 + g.IntN(2)
		}
		switch kind := g.IntN(8); {
		case depth > 0 && kind == 0:
			n.body, n.included = g.list(depth-1, 1), true
		case depth > 0 && kind <= 2:
			n.body, n.rescue, n.always = g.list(depth-1, 1), g.list(depth-1, 0), g.list(depth-1, 0)
		default:
			n.throttle, n.once, n.ignore, n.notify = g.IntN(3), g.IntN(8) == 0, g.IntN(6) == 0, g.IntN(6) == 0
			n.notify = n.notify && !n.once
		}
	}
	return list
}

// write renders tasks as JSON, which is YAML too.
func (g *generator) write(list []*node) []map[string]any {
	tasks := []map[string]any{}
	for _, n := range list {
		t := map[string]any{"name": n.name}
		switch {
		case n.included:
			text, _ := json.Marshal(g.write(n.body))
			fmt.Fprintf(&g.files, "-- %s.yml --\n%s\n", n.name, text)
			t["include_tasks"] = n.name + ".yml"
		case n.body != nil:
			t["block"], t["rescue"], t["always"] = g.write(n.body), g.write(n.rescue), g.write(n.always)
		default:
			t["ping"], t["throttle"], t["run_once"], t["ignore_errors"] = nil, n.throttle, n.once, n.ignore
			if n.notify {
				t["notify"] = "handler"
			}
		}
		if n.items > 0 {
			t["loop"], t["loop_control"] = make([]int, n.items), map[string]any{"loop_var": n.name}
		}
		tasks = append(tasks, t)
	}
	return tasks
}

func chance(task, host string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(task + "@" + host))
	return h.Sum32() >> 8
}

func (n *node) fails(host string) bool { return !n.once && chance(n.name, host)%9 == 0 }

// A model is what one host should do, worked out without any scheduling.
type model struct {
	host     string
	ran      []string
	notified bool
}

func (m *model) list(list []*node) (ok bool) {
	return !slices.ContainsFunc(list, func(n *node) bool { return !m.node(n) })
}

func (m *model) node(n *node) bool {
	for range max(n.items, 1) {
		if n.body == nil {
			if !n.once {
				m.ran = append(m.ran, n.name)
			}
			continue
		}
		ok := m.list(n.body) || len(n.rescue) > 0 && m.list(n.rescue)
		if !m.list(n.always) || !ok {
			return false
		}
	}
	if n.body != nil {
		return true
	}
	m.notified = m.notified || n.notify && !n.fails(m.host)
	return !n.fails(m.host) || n.ignore
}

// A watcher stands for the targets, and checks the limits as calls come and go.
type watcher struct {
	t      *testing.T
	leaves map[string]*node
	limit  int
	linear bool

	mu     sync.Mutex
	active map[string]int // by task; "" for all
	ran    map[string][]string
	onces  map[string]int
}

func (w *watcher) act(call call) (value.Dict, error) {
	name, n := call.Task.Name, w.leaves[call.Task.Name]
	w.mu.Lock()
	w.active[""]++
	w.active[name]++
	if w.active[""] > w.limit || n.throttle > 0 && w.active[name] > n.throttle || w.linear && w.active[name] != w.active[""] {
		w.t.Errorf("%s on %s: too many at once: %v", name, call.Host, w.active)
	}
	if !n.once {
		w.ran[call.Host] = append(w.ran[call.Host], name)
	} else if call.Item == 0 {
		w.onces[fmt.Sprintf("%s %q", name, call.Task.Step)]++
	}
	w.mu.Unlock()

	time.Sleep(time.Duration(chance(call.Host, name)%4) * 100 * time.Microsecond)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.active[""]--
	w.active[name]--
	return value.DictOf("changed", true, "failed", n.fails(call.Host)), nil
}

// TestRandomPlays checks, under each strategy, that no limit is exceeded, that no
// host skips or repeats a task, and that the run ends.
func TestRandomPlays(t *testing.T) {
	t.Parallel()
	const hosts = 7
	for _, strategy := range []string{"linear", "free", "host_pinned"} {
		tr := open(t, fmt.Sprintf("h[1:%d]", hosts), "")
		for seed := range uint64(60) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), prefix: fmt.Sprintf("s%d", seed), leaves: map[string]*node{}}
			tasks := g.list(3, 2)
			g.leaves["handler"] = &node{name: "handler"}
			serial := []int{hosts, 3}[g.IntN(2)]
			tr.Settings.Forks = 1 + g.IntN(hosts)
			play, _ := json.Marshal([]any{map[string]any{
				"hosts": "all", "gather_facts": false, "strategy": strategy, "serial": serial,
				"tasks": g.write(tasks), "handlers": []any{map[string]any{"name": "handler", "ping": nil}},
			}})
			tr.write(fmt.Sprintf("-- %s.yml --\n%s\n%s", g.prefix, play, &g.files))

			w := &watcher{
				t: t, leaves: g.leaves, limit: min(tr.Settings.Forks, serial), linear: strategy == "linear",
				active: map[string]int{}, ran: map[string][]string{}, onces: map[string]int{},
			}
			r := tr.run(g.prefix+".yml", engine.Options{World: acting(w.act)})

			code, failedInBatch, over := engine.ExitOK, 0, false
			for i := range hosts {
				m := model{host: fmt.Sprintf("h%d", i+1)}
				if i%serial == 0 {
					over, failedInBatch = over || failedInBatch == serial, 0
				}
				if ok := over || m.list(tasks) && (!m.notified || m.node(g.leaves["handler"])); !ok {
					code, failedInBatch = engine.ExitFailed, failedInBatch+1
				}
				if !slices.Equal(w.ran[m.host], m.ran) {
					t.Errorf("%s, seed %d, %s:\n ran %v\nwant %v", strategy, seed, m.host, w.ran[m.host], m.ran)
				}
			}
			for task, times := range w.onces {
				if batches := (hosts + serial - 1) / serial; times > batches {
					t.Errorf("%s, seed %d: %s ran %d times in %d batches", strategy, seed, task, times, batches)
				}
			}
			if r.code != code || r.err != nil {
				t.Errorf("%s, seed %d: exit %d with %v, want %d", strategy, seed, r.code, r.err, code)
			}
		}
	}
}
