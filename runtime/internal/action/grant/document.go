package grant

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

const bom = "\ufeff"

// A document is the text of a drover.toml, in which one module's table is being edited.
// An edit that the text's form defeats is for the caller to notice.
type document struct {
	mark, text string // a byte order mark, and the rest
	newline    string
	module     string
}

func newDocument(content, module string) *document {
	d := &document{text: strings.TrimPrefix(content, bom), newline: "\n", module: module}
	d.mark = content[:len(content)-len(d.text)]
	if strings.Contains(content, "\r\n") {
		d.newline = "\r\n"
	}
	return d
}

func (d *document) String() string { return d.mark + d.text }

// A layout says where the table is, in bytes.
type layout struct {
	start, end int              // its lines, from the header to the last key; both 0 without a header
	arrays     map[string]array // by key, wherever they stand
	// If dotted keys define it, TOML allows it no header. The last one's line has prefix before the grant.
	dottedEnd int
	prefix    string
}

// An array's last text ends at tail, and its closing bracket is at end.
type array struct{ tail, end int }

func (d *document) layout() layout {
	l, own := layout{arrays: map[string]array{}}, []string{"grants", d.module}
	var p unstable.Parser
	var table []string
	for p.Reset([]byte(d.text)); p.NextExpression(); {
		e := p.Expression()
		names, last := keyOf(e)
		if e.Kind != unstable.KeyValue {
			if table = names; slices.Equal(table, own) {
				l.start, l.end = d.lineStart(last), d.lineEnd(last)
			}
			continue
		}
		if slices.Equal(table, own) {
			l.end = d.lineEnd(endOf(e))
		}
		if full := slices.Concat(table, names); len(full) == 3 && slices.Equal(full[:2], own) {
			l.arrays[full[2]] = array{lastText(e.Value(), last), endOf(e) - 1}
			if key := d.text[d.lineStart(last):last]; len(names) > 1 {
				l.dottedEnd, l.prefix = d.lineEnd(endOf(e)), key[:strings.LastIndexByte(key, '.')+1]
			}
		}
	}
	return l
}

func keyOf(e *unstable.Node) (names []string, end int) {
	for parts := e.Key(); parts.Next(); {
		names, end = append(names, string(parts.Node().Data)), endOf(parts.Node())
	}
	return names, end
}

func endOf(n *unstable.Node) int { return int(n.Raw.Offset + n.Raw.Length) }

// lastText returns the end of the last string in a value, or else from.
func lastText(n *unstable.Node, from int) int {
	if n.Kind == unstable.String {
		return endOf(n)
	}
	for items := n.Children(); items.Next(); {
		from = lastText(items.Node(), from)
	}
	return from
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

func (d *document) lineEnd(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(d.text)
}

func (d *document) insert(at int, text string) { d.text = d.text[:at] + text + d.text[at:] }

// insertLine takes the start of a line, or the end of the text.
func (d *document) insertLine(at int, text string) {
	if at > 0 && d.text[at-1] != '\n' {
		text = d.newline + text
	}
	d.insert(at, text+d.newline)
}

// extend appends items to a key, which it makes if need be.
func (d *document) extend(k key, items []string) {
	l := d.layout()
	switch a, ok := l.arrays[k.name()]; {
	case ok:
		d.extendArray(a, items)
	case l.end > 0:
		d.insertLine(l.end, line(k, items))
	case l.dottedEnd > 0:
		d.insertLine(l.dottedEnd, l.prefix+line(k, items))
	default:
		table := header(d.module) + d.newline + line(k, items)
		if d.text != "" && !strings.HasSuffix(d.text, d.newline+d.newline) {
			table = d.newline + table
		}
		d.insertLine(len(d.text), table)
	}
}

func (d *document) extendArray(a array, items []string) {
	last := a.tail // the end of what is neither space nor comment
	for at := a.tail; at < a.end; at++ {
		if d.text[at] == '#' {
			at = d.lineEnd(at) - 1
		} else if strings.TrimSpace(d.text[at:at+1]) != "" {
			last = at + 1
		}
	}
	comma, space := ",", " "
	switch d.text[last-1] {
	case '[':
		comma, space = "", ""
	case ',':
		comma = ""
	}
	if closing := d.lineStart(a.end); closing >= last {
		above := d.text[d.lineStart(last):last]
		indent := above[:len(above)-len(strings.TrimLeft(above, " \t"))]
		for _, item := range slices.Backward(items) {
			d.insertLine(closing, indent+item+",")
		}
		d.insert(last, comma)
	} else {
		d.insert(last, comma+space+strings.Join(items, ", "))
	}
}

// removeTable takes the blank lines above the table with it. The comments after its last
// key belong to what follows.
func (d *document) removeTable() {
	l := d.layout()
	above := strings.TrimRight(d.text[:l.start], "\r\n")
	if above != "" {
		above += d.newline
	}
	d.text = above + d.text[l.end:]
}
