package install

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
)

// A universe has, for each collection and each of its versions, what that wants.
type universe map[string]map[string][]want

func wanting(t *testing.T, by, name, versions string) want {
	t.Helper()
	span, err := parseRange(versions)
	must(t, err)
	return want{requirement: requirement{name: name, version: versions, by: by}, span: span}
}

func (u universe) candidates(wants []want) iter.Seq2[*candidate, error] {
	return func(yield func(*candidate, error) bool) {
		name, versions := wants[0].name, []string{}
		for version := range u[name] {
			versions = append(versions, version)
		}
		for _, version := range (span{}).pick(versions) {
			if !yield(&candidate{name: name, version: version, wants: func() ([]want, error) { return u[name][version], nil }}, nil) {
				return
			}
		}
	}
}

// solvable tries every combination.
func (u universe) solvable(wants []want, chosen map[string]string) bool {
	if len(wants) == 0 {
		return true
	}
	w := wants[0]
	if version, ok := chosen[w.name]; ok {
		return w.span.allows(version) && u.solvable(wants[1:], chosen)
	}
	defer delete(chosen, w.name)
	for version, more := range u[w.name] {
		if chosen[w.name] = version; u.solvable(slices.Concat(wants, more), chosen) {
			return true
		}
	}
	return false
}

func TestTheSolverFindsASolutionIfThereIsOne(t *testing.T) {
	t.Parallel()
	solved := 0
	const trials, names, versions = 2000, 6, 3
	for seed := range uint64(trials) {
		random, u := rand.New(rand.NewPCG(seed, 0)), universe{}
		some := func(by string) (wants []want) {
			for range random.IntN(3) {
				bound := []string{">=", "<=", "!=", "==", "<"}[random.IntN(5)] + fmt.Sprint(random.IntN(versions), ".0.0")
				wants = append(wants, wanting(t, by, fmt.Sprint("c", random.IntN(names)), bound))
			}
			return wants
		}
		for n := range names {
			name := fmt.Sprint("c", n)
			u[name] = map[string][]want{}
			for v := range versions {
				u[name][fmt.Sprint(v, ".0.0")] = some(name)
			}
		}
		wants := slices.Concat(some(""), some(""))
		chosen, err := (&solver{candidates: u.candidates}).solve(wants)
		if solvable := u.solvable(wants, map[string]string{}); solvable != (err == nil) {
			t.Fatalf("seed %d: got %v, and it is %t that there is a solution", seed, err, solvable)
		}
		if err != nil {
			continue
		}
		solved++
		for name, c := range chosen {
			wants = append(wants, u[name][c.version]...)
		}
		for _, w := range wants {
			if c := chosen[w.name]; c == nil || !w.admits(c) {
				t.Fatalf("seed %d: %s wants %s %s, and got %v", seed, w.by, w.name, w.version, c)
			}
		}
	}
	if solved < trials/5 || solved > trials*4/5 {
		t.Errorf("%d of %d had a solution, so the test shows little", solved, trials)
	}
}

func TestTheSolverPassesOverWhatIsNotToBlame(t *testing.T) {
	t.Parallel()
	u := universe{"first": {"1.0.0": nil, "2.0.0": nil}, "last": {"1.0.0": {wanting(t, "last", "first", "<2")}}}
	wants := []want{wanting(t, "", "first", "*")}
	for n := range 40 {
		name := fmt.Sprint("c", n)
		u[name], wants = map[string][]want{"1.0.0": nil, "2.0.0": nil}, append(wants, wanting(t, "", name, "*"))
	}
	s := &solver{candidates: u.candidates}
	if chosen, err := s.solve(append(wants, wanting(t, "", "last", "*"))); err != nil || chosen["first"].version != "1.0.0" || s.tries > 2*len(u) {
		t.Errorf("got %v after %d tries", err, s.tries)
	}
}
