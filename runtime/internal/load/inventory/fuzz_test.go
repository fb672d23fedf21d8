package inventory

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

func parseINI(text string) (*graph, error) {
	o := Options{Warn: func(string) {}}
	l := loader{reader: source.NewReader(nil, nil, nil), options: o, graph: newGraph(), groupName: groupNamer(o)}
	return l.graph, l.ini(string(source.Clean([]byte(text))), "hosts")
}

// describeINI returns the groups, hosts and variables of an inventory, or its error's cause.
func describeINI(t *testing.T, text string) string {
	g, err := parseINI(text)
	if err != nil {
		p, ok := errors.AsType[*problem.Problem](err)
		if !ok || p.Pos.Line < 1 {
			t.Fatalf("an error without a line: %v", err)
		}
		return p.Cause.Error()
	}
	var b strings.Builder
	variables := func(layer vars.Layer) {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			fmt.Fprintf(&b, " %q=%s", name, value.Repr(layer[name].Value))
		}
	}
	for _, group := range g.groupOrder {
		if slices.Contains(reach(group.children, childrenOf), group) {
			t.Fatalf("the group %s holds itself", group.name)
		}
		fmt.Fprintf(&b, "\n[%s] %q %q", group.name, groupNames(group.children), group.hostNames())
		variables(group.vars)
	}
	for _, h := range g.hostOrder {
		b.WriteString("\n" + h.Name)
		variables(h.vars)
	}
	return b.String()
}

// FuzzINI checks that an inventory means the same however it was saved.
func FuzzINI(f *testing.F) {
	f.Add("a:22 x=1 y='b c' # d\n[web]\nw[1:3].x z=\"[1, 'a']\"\n[::1]:22\n[all:vars]\nv = {'a': (1,)}\n")
	f.Add("[p:children]\nq ; r\n[q:vars]\nansible_group_priority=2\n[q] # s\nh[a:c:2] t=\\\"\n")
	f.Add("[p:children]\nq\n[q:children]\np\n")
	costly := regexp.MustCompile(`\d{3}|(\[[^\n]*){4}|\{[{%#]`) // many hosts, or templates, which have no text to compare
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\r") || !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") || costly.MatchString(text) {
			return
		}
		want := describeINI(t, text)
		for _, saved := range []string{
			"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"\t" + strings.ReplaceAll(text, "\n", " \n\n# [a]\n; b\n  ") + "\n",
		} {
			if got := describeINI(t, saved); got != want {
				t.Fatalf("saved as %q:\n got %s\nwant %s", saved, got, want)
			}
		}
	})
}

// FuzzHostVariable checks that a literal which is printed and quoted reaches its host unchanged.
func FuzzHostVariable(f *testing.F) {
	f.Add(`[1, -2.5e3, 0x1f, None, True, {'a b': ("#", r'\n')}, '\'"\x00é\u2028']`)
	f.Add("it's # not a literal")
	special := regexp.MustCompile(`inf|\{[{%#]`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		v, ok := PythonLiteral(text)
		if !ok {
			v = text
		}
		want := value.Repr(v)
		if special.MatchString(want) {
			return // an infinity has no literal, and a template is not a plain value
		}
		g, err := parseINI("h v='" + strings.ReplaceAll(want, "'", `'\''`) + "' # v=0")
		if err != nil {
			t.Fatal(err)
		}
		if got := value.Repr(g.hosts["h"].vars["v"].Value); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
