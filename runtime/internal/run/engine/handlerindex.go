package engine

import (
	"slices"
	"strings"
	"sync"
)

// A handlerIndex finds the few handlers that a notification may be for, among thousands.
type handlerIndex struct {
	mu     sync.Mutex
	byName map[string][]*handler // by name, and by each topic
	// unsettled are those whose names are templates that nobody had worked out at the last look.
	unsettled []*handler
}

// replace takes some handlers out and puts others in, at one moment for those who look.
func (x *handlerIndex) replace(gone, added []*handler) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, h := range gone {
		same := func(other *handler) bool { return other == h }
		x.unsettled = slices.DeleteFunc(x.unsettled, same)
		keys, _ := h.keys()
		for _, key := range keys {
			if list, filed := x.byName[key]; filed {
				x.byName[key] = slices.DeleteFunc(list, same)
			}
		}
	}
	x.file(added)
}

func (x *handlerIndex) file(list []*handler) {
	if x.byName == nil {
		x.byName = map[string][]*handler{}
	}
	for _, h := range list {
		keys, settled := h.keys()
		if !settled {
			x.unsettled = append(x.unsettled, h)
		}
		for _, key := range keys {
			x.byName[key] = append(x.byName[key], h)
		}
	}
}

// candidates returns, by rank, every handler that may answer to a name.
func (x *handlerIndex) candidates(name string) []*handler {
	x.mu.Lock()
	defer x.mu.Unlock()
	waiting := x.unsettled
	x.unsettled = nil
	x.file(waiting)

	found := slices.Clone(x.unsettled)
	for more := true; more; _, name, more = strings.Cut(name, " : ") { // what follows a role's name
		found = append(found, x.byName[name]...)
	}
	slices.SortFunc(found, func(a, b *handler) int { return a.rank - b.rank })
	return slices.Compact(found)
}

// keys returns the handler's name and topics, unless its name is yet to be worked out.
func (h *handler) keys() (keys []string, settled bool) {
	name, settled := h.settledName()
	if !settled {
		return nil, false
	}
	return append([]string{name}, h.task.Listen...), true
}

func (h *handler) settledName() (string, bool) {
	if name, ok := h.task.Name.(string); ok || h.task.Name == nil {
		return name, true
	}
	if name := h.name.Load(); name != nil {
		return *name, true
	}
	return "", false
}
