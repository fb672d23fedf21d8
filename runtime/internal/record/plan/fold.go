package plan

import (
	"cmp"
	"fmt"
	"slices"
	"unique"
)

// Merge folds the steps that are alike on several hosts, in one review or in those of a run's slices.
func Merge(reviews ...*Review) *Review {
	all := &Review{Steps: []Step{}}
	steps, files := map[likeness]int{}, map[Change]int{}
	for _, r := range reviews {
		all.Playbooks, all.Hosts = r.Playbooks, append(all.Hosts, r.Hosts...)
		if all.Made.IsZero() || r.Made.Before(all.Made) {
			all.Made = r.Made
		}
		for _, s := range r.Steps {
			like, hosts := s.likeness(), s.Hosts
			if _, known := steps[like]; !known {
				s.Hosts, steps[like] = nil, len(all.Steps)
				all.Steps = append(all.Steps, s)
			}
			all.Steps[steps[like]].Hosts = append(all.Steps[steps[like]].Hosts, hosts...)
		}
		for _, f := range r.Files {
			if _, known := files[f.Change]; !known {
				files[f.Change], all.Files = len(all.Files), append(all.Files, File{Change: f.Change})
			}
			all.Files[files[f.Change]].Hosts = append(all.Files[files[f.Change]].Hosts, f.Hosts...)
		}
	}
	all.Hosts = sorted(all.Hosts)
	for i := range all.Steps {
		all.Steps[i].Hosts = sorted(all.Steps[i].Hosts)
	}
	for i := range all.Files {
		all.Files[i].Hosts = sorted(all.Files[i].Hosts)
	}
	slices.SortStableFunc(all.Steps, func(a, b Step) int { return cmp.Compare(a.standing.Order, b.standing.Order) })
	slices.SortStableFunc(all.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return all
}

func sorted(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// A likeness is equal for the steps that differ only in their hosts.
type likeness struct {
	standing
	words   string
	changes unique.Handle[chain]
}

// A chain is a list of changes that can be compared.
type chain struct {
	last Change
	rest unique.Handle[chain]
}

func (s *Step) likeness() likeness {
	like := likeness{standing: s.standing, words: fmt.Sprintf("%q", []string{s.Task, s.Place, s.Item, string(s.Kind), string(s.Outlook), s.Why, s.Args})}
	for _, c := range s.Changes {
		like.changes = unique.Make(chain{c, like.changes})
	}
	return like
}
