package hostfuncs

import "strings"

// pieces gathers text that may be large. A [strings.Builder] would copy it again and
// again as it grew, and leave five times as much garbage.
type pieces struct {
	full []string
	last strings.Builder
}

const pieceSize = 1 << 20

func (p *pieces) add(chunk []byte) {
	if p.last.Len() > 0 && p.last.Len()+len(chunk) > pieceSize {
		p.full = append(p.full, p.last.String())
		p.last.Reset()
		p.last.Grow(pieceSize)
	}
	p.last.Write(chunk)
}

func (p *pieces) String() string {
	switch {
	case p.full == nil:
		return p.last.String()
	case len(p.full) == 1 && p.last.Len() == 0:
		return p.full[0]
	}
	whole := strings.Join(append(p.full, p.last.String()), "")
	*p = pieces{full: []string{whole}} // so that the text is not held twice
	return whole
}

func (p *pieces) Reset() { *p = pieces{} }
