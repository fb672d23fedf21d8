package lang

// A memo holds what templates came to. Most frames evaluate only a few, which need no map.
type memo struct {
	few  [4]memoEntry
	n    int
	more map[*Template]any
}

type memoEntry struct {
	t *Template
	v any
}

// get may be called on a nil memo.
func (m *memo) get(t *Template) (any, bool) {
	if m == nil {
		return nil, false
	}
	for _, e := range m.few[:m.n] {
		if e.t == t {
			return e.v, true
		}
	}
	v, ok := m.more[t]
	return v, ok
}

func (m *memo) put(t *Template, v any) {
	if m.n < len(m.few) {
		m.few[m.n] = memoEntry{t, v}
		m.n++
		return
	}
	if m.more == nil {
		m.more = map[*Template]any{}
	}
	m.more[t] = v
}

func (m *memo) clear() {
	if clear(m.few[:m.n]); len(m.more) > 8 {
		m.more = nil // clearing takes as long as the map was ever large
	}
	clear(m.more)
	m.n = 0
}
