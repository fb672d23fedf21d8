package show

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// Graph draws a group and all below it. As in Ansible, the limit does not apply,
// and withVars shows secrets decrypted.
func (l Listing) Graph(group string, withVars bool) (string, error) {
	if _, ok := l.Inventory.Group(group); !ok {
		return "", problem.New("--graph needs a group, and there is none called %q", group).
			Fix("leave the name out to see them all").Suggest(group, l.Inventory.Groups().Scope.Names())
	}
	g := graph{Listing: l, withVars: withVars}
	g.group(group, 0)
	return g.text.String(), g.err
}

type graph struct {
	Listing
	withVars bool
	text     strings.Builder
	err      error
}

func (g *graph) line(depth int, text string) {
	if depth > 0 {
		text = strings.Repeat("  |", depth) + "--" + text
	}
	if g.text.WriteString(text + "\n"); g.text.Len() > value.MaxText {
		g.err = value.ErrTooMuchText // a group with several parents is drawn under each
	}
}

func (g *graph) group(name string, depth int) {
	if g.err != nil {
		return
	}
	found, _ := g.Inventory.Group(name)
	g.line(depth, "@"+name+":")
	for _, child := range found.Children {
		g.group(child, depth+1)
	}
	for _, h := range found.Hosts {
		if name != "all" {
			g.line(depth+1, h.Name)
			g.variables(depth+2, func() (value.Dict, error) { return g.hostVars(h) })
		}
	}
	g.variables(depth+1, func() (value.Dict, error) { return g.groupVars(name) })
}

func (g *graph) variables(depth int, get func() (value.Dict, error)) {
	if !g.withVars || g.err != nil {
		return
	}
	var variables value.Dict
	variables, g.err = get()
	for name, v := range variables.All() {
		g.line(depth, "{"+value.Str(name)+" = "+value.Str(rewrite(v, g.reveal))+"}")
	}
}

func (g *graph) reveal(v any) any {
	tagged, ok := v.(source.Tagged)
	if !ok {
		return v
	} else if tagged.Tag != source.Vault {
		return tagged.Text
	}
	plain, err := g.Reader.Decrypt([]byte(tagged.Text))
	if g.err == nil {
		g.err = err
	}
	return string(plain)
}
