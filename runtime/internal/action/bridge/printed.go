package bridge

import (
	"bytes"
	"io"
)

// printed passes on what one Python process prints, with secrets masked. It holds
// back the last line until that ends, since a secret may arrive in two pieces.
type printed struct {
	to   io.Writer
	mask func(string) string
	held []byte
}

func (c *Catalog) printedTo(w io.Writer) *printed { return &printed{to: w, mask: c.Mask} }

func (p *printed) Write(text []byte) (int, error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end > 0 {
		p.held = append(p.held, text[:end]...)
		p.flush()
	}
	p.held = append(p.held, text[end:]...)
	return len(text), nil
}

// flush passes on what is held. Call it once the process has ended.
func (p *printed) flush() {
	text := string(p.held)
	p.held = p.held[:0]
	if p.mask != nil {
		text = p.mask(text)
	}
	if p.to != nil && text != "" {
		_, _ = io.WriteString(p.to, text) // a closed terminal is no reason to fail a plugin
	}
}
