package value

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestIndexAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	withNaN := []any{math.NaN()}
	some := func() any {
		n := random.IntN(150)
		return []any{
			n, float64(n), n%2 == 0, strconv.Itoa(n), nil, math.NaN(), withNaN, math.Copysign(0, -1),
			1<<53 + n%4, float64(1<<53 + n%4), []any{n}, []any{float64(n)}, Tuple{n}, DictOf("a", n, "b", 1), DictOf("b", true, "a", n),
		}[random.IntN(15)]
	}
	versions := [][]any{nil}
	for range 30_000 {
		// Mostly the latest, but also an older version, which shares its items or branches off.
		list := versions[len(versions)-1-random.IntN(min(len(versions), 1+random.IntN(2)*40))]
		if random.IntN(40) == 0 {
			versions = append(versions, Append(list, some(), some(), some(), some()))
		}
		wanted := some()
		if got, want := Index(list, wanted), slices.IndexFunc(list, func(v any) bool { return Equal(v, wanted) }); got != want {
			t.Fatalf("%s is at %d of %d items, want %d", Repr(wanted), got, len(list), want)
		}
	}
	if longest := len(versions[len(versions)-1]); longest < 2*shortList {
		t.Errorf("the list grew to only %d items", longest)
	}
}

// A witness equals nothing, and counts how often it is compared.
type witness struct{ compared *int }

func (w witness) Equal(any) bool {
	*w.compared++
	return false
}

func TestAGrowingListIsSeldomScanned(t *testing.T) {
	var scans int
	list := []any{witness{&scans}}
	for i := range 20_000 {
		if Index(list, i) >= 0 {
			t.Fatalf("%d is there before it was added", i)
		}
		list = Append(list, i)
	}
	if scans > 300 {
		t.Errorf("20,000 searches scanned the list %d times", scans)
	}
}

func BenchmarkIndex(b *testing.B) {
	for _, n := range []int{shortList - 1, shortList, 100_000} {
		list := make([]any, n)
		for i := range list {
			list[i] = "host" + strconv.Itoa(i)
		}
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				Index(list, list[n-1])
			}
		})
	}
}
