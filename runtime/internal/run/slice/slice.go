// Package slice lets several runs share out one inventory. [Slice.Cut] gives a
// run its hosts, as a [Share]. The Share also guards what slicing would silently
// change: plays that coordinate their hosts, and variables of other runs' hosts.
package slice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// A Slice is one of Count parts, numbered from 1. The zero Slice is the whole.
type Slice struct {
	Index, Count int
	// Hosts, if not nil, are the slice's hosts, as someone else has dealt them.
	Hosts []string
}

// Set reads the form I/N. With String and Type it makes a Slice a flag.
func (s *Slice) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, err := strconv.Atoi(strings.TrimSpace(index))
	n, _ := strconv.Atoi(strings.TrimSpace(count))
	if err != nil || i < 1 || i > n {
		return problem.New("%q is not a slice", text).Fix("give I/N with I from 1 to N, such as 2/3")
	}
	s.Index, s.Count = i, n
	return nil
}

func (s *Slice) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Slice) Type() string { return "I/N" }

// Cut deals out the hosts within the inventory's limit by their sorted names, so
// that every run comes to the same slices however its inventory is ordered.
func (s Slice) Cut(inv *inventory.Inventory) (*Share, error) {
	if s.Count <= 1 && s.Hosts == nil {
		return nil, nil
	}
	hosts, err := inv.Match("all")
	if err != nil {
		return nil, err
	}
	share := &Share{sliced: s.Count > 1, others: map[string]string{}, acquired: map[string]bool{}, unread: map[*playbook.Task]bool{}}
	if s.Hosts != nil {
		return share, share.pin(hosts, s.Hosts)
	}
	byName := func(a, b *inventory.Host) int { return strings.Compare(a.Name, b.Name) }
	for i, h := range slices.SortedFunc(slices.Values(hosts), byName) {
		if index := 1 + i%s.Count; index != s.Index {
			share.others[h.Name] = "slice " + strconv.Itoa(index)
		}
	}
	return share, nil
}

// pin leaves all hosts to others but those named, which must be among them.
func (s *Share) pin(hosts []*inventory.Host, names []string) error {
	for _, h := range hosts {
		s.others[h.Name] = "another slice"
	}
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !s.Has(name) })
	if len(missing) > 0 {
		return problem.New("the inventory lacks %d of the hosts to run on, such as %s", len(missing), missing[0]).
			Fix("list the hosts again, and see that the inventory gives the same ones wherever it is read")
	}
	for _, name := range names {
		delete(s.others, name)
	}
	return nil
}
