package strategy

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestStopsComeBackInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s stops
	want := map[string][]int{}
	for host := range 5000 {
		step := []byte{byte(random.IntN(4)), byte(random.IntN(8))}[:1+random.IntN(2)]
		s.park(host, step)
		want[string(step)] = append(want[string(step)], host)
		if random.IntN(4) > 0 {
			continue
		}
		lowest := slices.Min(slices.Collect(maps.Keys(want)))
		if step, hosts := s.lowest().step, s.take(); step != lowest || !slices.Equal(hosts, want[lowest]) {
			t.Fatalf("got %v at %q, want %v at %q", hosts, step, want[lowest], lowest)
		}
		delete(want, lowest)
	}
}

func BenchmarkAStopForEachHost(b *testing.B) {
	for _, hosts := range []int{2000, 20_000} {
		b.Run(strconv.Itoa(hosts), func(b *testing.B) {
			for b.Loop() {
				var s stops
				for host := range hosts {
					s.park(host, binary.BigEndian.AppendUint32(nil, uint32(host)))
				}
				for s.lowest() != nil {
					s.take()
				}
			}
		})
	}
}
