package config

import (
	"errors"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
)

// Parse returns settings that hold only what is given, with no default and nothing of
// a file or the environment. Its error holds every unknown name and bad value.
func (g Given) Parse() (*Settings, error) {
	s, fields := new(Settings), map[string]field{}
	for _, row := range s.table() {
		fields[row.name] = row.field
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(g)) {
		switch f, known := fields[name]; {
		case !known:
			problems = append(problems, problem.New("there is no setting %q", name).Fix("drover config lists them").Suggest(name, maps.Keys(fields)))
		case len(g[name]) > 0:
			if err := f.set(input{texts: g[name], flag: true, getenv: func(string) string { return "" }}); err != nil {
				problems = append(problems, problem.New("%s: %w", name, err))
			}
		}
	}
	return s, errors.Join(problems...)
}
