package manage

import (
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// cachedHosts opens the cache, and returns the named hosts or else all that it has.
func cachedHosts(s *config.Settings, named []string, warn func(string)) (*facts.Cache, []string, error) {
	cache, err := facts.Open(s, nil, warn)
	if err != nil {
		return nil, nil, err
	}
	stored, err := cache.Stored()
	if len(named) > 0 {
		stored = named
	}
	return cache, slices.Sorted(slices.Values(stored)), err
}

// ShowFacts prints the cached facts of the named hosts, or of all, as JSON.
func ShowFacts(s *config.Settings, screen *output.Screen, named []string) error {
	cache, hosts, err := cachedHosts(s, named, screen.Warn)
	if err != nil {
		return err
	}
	var all value.Dict
	for _, host := range hosts {
		if known := cache.Get(host).Short; known.Len() > 0 {
			all = all.Set(host, known)
		} else if len(named) > 0 {
			return problem.New("no facts of %s are cached, or they have expired", host).Fix("gather them with drover adhoc %s -m setup", host)
		}
	}
	text, err := pyjson.Encode(all, pyjson.Options{Indent: 4, SortKeys: true})
	if err != nil {
		return err
	}
	return screen.Raw([]byte(text + "\n"))
}

// ClearFacts deletes the cached facts of the named hosts, or of all.
func ClearFacts(s *config.Settings, named []string) error {
	var failure error
	cache, hosts, err := cachedHosts(s, named, func(text string) { failure = problem.New("%s", text) })
	if err != nil {
		return err
	}
	for _, host := range hosts {
		cache.Clear(host)
	}
	return failure
}
