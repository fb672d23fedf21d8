package value

import (
	"runtime"
	"slices"
	"sync"
	"weak"
)

// Playbooks ask whether one thing after another is in the same long list: each host in a
// group, each item of a loop in what is installed. Lists never change, so one that is
// searched again and again gets a hash index, which lasts as long as the list does.

const (
	shortList = 64 // below this length, a scan is as quick
	// scansBeforeIndex is about how many scans cost as much as making an index.
	scansBeforeIndex = 8
)

// Index returns the position of the first of a plain list's items that equals wanted, or -1.
// Many searches of one list, or of longer versions of it from [Append], take constant time each.
func Index(list []any, wanted any) int {
	if len(list) >= shortList {
		if i, ok := searchesOf(list).find(list, wanted); ok {
			return i
		}
	}
	return slices.IndexFunc(list, func(item any) bool { return Equal(item, wanted) })
}

// searched holds a *searches for the first item of each long list that was searched.
var searched sync.Map

func searchesOf(list []any) *searches {
	key := weak.Make(&list[0])
	found, known := searched.Load(key)
	if !known {
		if found, known = searched.LoadOrStore(key, new(searches)); !known {
			runtime.AddCleanup(&list[0], func(key weak.Pointer[any]) { searched.Delete(key) }, key)
		}
	}
	s, _ := found.(*searches)
	return s
}

// searches keeps containers apart from the other items, which they never equal, so that a
// search for a name does not hash large dicts.
type searches struct {
	mu                  sync.Mutex
	containers, scalars positions
}

func (s *searches) find(list []any, wanted any) (i int, indexed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.scalars
	if isContainer(wanted) {
		p = &s.containers
	}
	if p.scans < scansBeforeIndex {
		p.scans++
		return 0, false
	}
	for ; p.covered < len(list); p.covered++ {
		if item := list[p.covered]; isContainer(item) == isContainer(wanted) {
			if slot, at := p.probe(list, item); at < 0 {
				p.add(slot, len(list))
			}
		}
	}
	_, i = p.probe(list, wanted)
	return i, true
}

func isContainer(v any) bool {
	switch v.(type) {
	case []any, Tuple, Dict:
		return true
	}
	return false
}

// positions are where each distinct item first is. They hold no item, and so do not keep the list alive.
type positions struct {
	scans   int
	covered int            // how many of the list's items
	first   map[uint64]int // by hash, or by the next free number after it
}

// probe returns where item is in list, or else -1 and the slot that it would get.
func (p *positions) probe(list []any, item any) (slot uint64, at int) {
	for slot = hash(item); ; slot++ {
		at, taken := p.first[slot]
		if !taken {
			return slot, -1
		}
		if at < len(list) && Equal(list[at], item) {
			return slot, at
		}
	}
}

// add notes the item that is being covered.
func (p *positions) add(slot uint64, room int) {
	if p.first == nil {
		p.first = make(map[uint64]int, room)
	}
	p.first[slot] = p.covered
}
