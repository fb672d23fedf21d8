package install

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// maxTries bounds the search for versions that fit together.
const maxTries = 10_000

// A candidate is one version of a collection.
type candidate struct {
	name, version string
	wants         func() ([]want, error)
	obtain        func() (*piece, error)
}

// A want is a requirement of one collection, whose name is known.
type want struct {
	requirement
	span span
	// given is set if the requirement names the very files, as a repository does.
	given *candidate
}

func (w want) admits(c *candidate) bool {
	if w.given != nil {
		return c.version == w.given.version
	}
	return c.version == "" || w.span.allows(c.version) // a collection's source need have no version
}

// A solver chooses one version of each collection, so that every want is met.
type solver struct {
	// candidates yields the versions that may meet some wants of one collection, the best first.
	candidates func(wants []want) iter.Seq2[*candidate, error]

	chosen map[string]*candidate
	tries  int
}

// A conflict is why a choice led nowhere.
type conflict struct {
	wants []want // of one collection, which no version meets
	// blamed are the collections for which another version might help. The search goes
	// straight back to the latest of them, past all that have nothing to do with it.
	blamed map[string]bool
}

func (s *solver) solve(wants []want) (map[string]*candidate, error) {
	s.chosen = map[string]*candidate{}
	stuck, err := s.extend(wants, 0)
	if stuck != nil {
		return nil, stuck.explain()
	}
	return s.chosen, err
}

// extend meets the wants from next on. Those before it are met.
func (s *solver) extend(wants []want, next int) (*conflict, error) {
	for ; next < len(wants) && s.chosen[wants[next].name] != nil; next++ {
		if w := wants[next]; !w.admits(s.chosen[w.name]) {
			return &conflict{wantsOf(wants, w.name), map[string]bool{w.name: true, w.by: true}}, nil
		}
	}
	if next == len(wants) {
		return nil, nil
	}

	name := wants[next].name
	stuck := &conflict{wantsOf(wants, name), map[string]bool{}}
	for _, w := range stuck.wants {
		stuck.blamed[w.by] = true
	}
	own, first := stuck.wants, true
	for c, err := range s.candidates(own) {
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(own, func(w want) bool { return !w.admits(c) }) {
			continue
		}
		if s.tries++; s.tries > maxTries {
			return nil, problem.New("%d versions of collections were tried, which is the limit", maxTries).Fix("narrow the range of %s and of what needs it", name)
		}
		more, err := c.wants()
		if err != nil {
			return nil, err
		}
		s.chosen[name] = c
		later, err := s.extend(slices.Concat(wants, more), next)
		if later == nil {
			return nil, err
		}
		if delete(s.chosen, name); !later.blamed[name] {
			return later, nil
		}
		if maps.Copy(stuck.blamed, later.blamed); first { // the best version's fault is the one to show
			stuck.wants, first = later.wants, false
		}
	}
	delete(stuck.blamed, name)
	return stuck, nil
}

func wantsOf(wants []want, name string) []want {
	return slices.DeleteFunc(slices.Clone(wants), func(w want) bool { return w.name != name })
}

func (c *conflict) explain() error {
	var asked []string
	for _, w := range c.wants {
		version := cmp.Or(w.version, "any")
		if w.given != nil {
			version = w.given.version + " from " + w.origin()
		}
		asked = append(asked, cmp.Or(w.by, w.pos.String())+" asks for "+version)
	}
	return problem.At(c.wants[0].pos, "no version of the collection %s fits: %s", c.wants[0].name, strings.Join(asked, "; ")).
		Fix("check its name and widen a range. A pre-release must be asked for by its whole version")
}
