package value

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// A model is a dict done the obvious way: every change copies it.
type model []entry

func (m model) set(key, val any) model {
	m = slices.Clone(m)
	if i := slices.IndexFunc(m, func(e entry) bool { return Equal(e.key, key) }); i >= 0 {
		m[i].val = val
		return m
	}
	return append(m, entry{key, val})
}

func (m model) check(t *testing.T, d Dict) {
	t.Helper()
	var got model
	for key, val := range d.All() {
		got = append(got, entry{key, val})
	}
	same := func(a, b entry) bool { return Repr(a.key) == Repr(b.key) && a.val == b.val }
	if d.Len() != len(m) || !slices.EqualFunc(got, m, same) {
		t.Fatalf("got %v\nwant %v", got, m)
	}
	for i, e := range m {
		if val, ok := d.Get(e.key); !ok || val != e.val || !Equal(d.Keys()[i], e.key) {
			t.Fatalf("key %v: got %v, %v; want %v", e.key, val, ok, e.val)
		}
	}
	if d.Has("absent") {
		t.Fatal("found a key that was never set")
	}
}

// randomKey gives keys that are equal across types, and large ints whose hashes collide.
func randomKey(rng *rand.Rand) any {
	n := rng.IntN(40)
	return []any{n, float64(n), strconv.Itoa(n), n%2 == 0, nil, Tuple{n, "a"}, 1<<60 + n}[rng.IntN(7)]
}

func TestEveryVersionOfADictMatchesItsCopy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	dicts, models := []Dict{{}}, []model{nil}
	for step := range 1500 {
		from := max(0, len(dicts)-1-rng.IntN(4))
		if rng.IntN(50) == 0 {
			from = rng.IntN(len(dicts))
		}
		d, m, key := dicts[from], models[from], randomKey(rng)
		switch rng.IntN(20) {
		case 0:
			d, m = d.Delete(key), slices.DeleteFunc(slices.Clone(m), func(e entry) bool { return Equal(e.key, key) })
		case 1:
			other := rng.IntN(len(dicts))
			d = d.Merge(dicts[other])
			for _, e := range models[other] {
				m = m.set(e.key, e.val)
			}
		default:
			d, m = d.Set(key, step), m.set(key, step)
		}
		dicts, models = append(dicts, d), append(models, m)
	}
	for i, m := range models {
		m.check(t, dicts[i])
	}
	if last := dicts[len(dicts)-1]; last.Len() <= 4*smallDict {
		t.Fatalf("the dicts reached only %d entries, too few to test the trie", last.Len())
	}
}

func TestEveryVersionOfAListMatchesItsCopy(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	lists, copies := [][]any{nil}, [][]any{nil}
	for step := range 3000 {
		from := max(0, len(lists)-1-rng.IntN(3))
		list, want := lists[from], copies[from]
		if rng.IntN(10) == 0 { // a prefix keeps the capacity of the whole
			n := rng.IntN(len(list) + 1)
			list, want = list[:n], want[:n]
		}
		items := []any{nil, step, nil}[rng.IntN(2):][:rng.IntN(3)]
		lists, copies = append(lists, Append(list, items...)), append(copies, slices.Concat(want, items))
	}
	for i, want := range copies {
		if !slices.Equal(lists[i], want) {
			t.Fatalf("version %d: got %v, want %v", i, lists[i], want)
		}
	}
}

func TestGoroutinesAppendToOneList(t *testing.T) {
	for range 200 {
		shared := Append(nil, 0, 0, 0, 0)
		var wg sync.WaitGroup
		results := make([][]any, 4)
		for i := range results {
			wg.Go(func() { results[i] = Append(Append(shared, i), i) })
		}
		wg.Wait()
		for i, got := range results {
			if !slices.Equal(got, []any{0, 0, 0, 0, i, i}) {
				t.Fatalf("goroutine %d got %v", i, got)
			}
		}
	}
}

func TestAppendingSeldomAllocates(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	allocations := testing.AllocsPerRun(1, func() {
		var list []any
		for range 50_000 {
			list = Append(list, nil)
		}
	})
	if allocations > 40 {
		t.Errorf("50,000 appends allocate %v times", allocations)
	}
}
