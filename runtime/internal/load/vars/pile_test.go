package vars

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func distinctNames(s Stack) (names []string) {
	for name := range s.Names() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func TestAPileIsAStackThatStaysLow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	layers := make([]Layer, 60)
	for i := range layers {
		for range 1 + random.IntN(1<<random.IntN(6)) {
			layers[i].Put(strconv.Itoa(random.IntN(100)), Var{Value: i})
		}
	}
	var pile *Pile
	var stack Stack
	for round := range 1000 {
		from := random.IntN(len(layers))
		added := layers[from:min(len(layers), from+1+random.IntN(1<<random.IntN(6)))]
		before, beforeStack := pile, stack
		pile, stack = pile.With(added), stack.With(added...)
		if low, all := len(pile.Squashed()), len(pile.Stack()); low > maxSquashed || all > 4*len(layers)+maxSquashed {
			t.Fatalf("round %d: a lookup reads %d layers, and %d are kept", round, low, all)
		}
		name := strconv.Itoa(random.IntN(100))
		for p, s := range map[*Pile]Stack{pile: stack, before: beforeStack} {
			want, _ := s.Find(name)
			quick, _ := p.Squashed().Find(name)
			if slow, _ := p.Stack().Find(name); quick != want || slow != want {
				t.Fatalf("round %d: %s is %v and %v, want %v", round, name, quick, slow, want)
			}
		}
	}
	if got, want := distinctNames(pile.Stack()), distinctNames(stack); !slices.Equal(got, want) {
		t.Errorf("the names are %v, want %v", got, want)
	}
}
