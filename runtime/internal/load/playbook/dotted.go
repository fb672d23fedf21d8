package playbook

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// In TOML a dot in a bare key nests tables, so ansible.builtin.debug is a table called ansible.

const quoteIt = "put the name in quotes, as %q: in TOML, a dot in a bare key begins a table"

// dottedName returns the name of so many parts that a TOML field begins, or "".
func dottedName(f source.Field, parts int) string {
	names := []string{f.Name()}
	for len(names) < parts {
		if f.Syntax != lang.Expr || len(f.Fields) == 0 {
			return ""
		}
		f = f.Fields[0]
		names = append(names, f.Name())
	}
	return strings.Join(names, ".")
}

// unquoted changes the remedy of p, which is about f, if f is the first part of a full
// name that lacks its quotes. Known tells the names that exist.
func (b *builder) unquoted(p *problem.Problem, f source.Field, known func(string) bool) *problem.Problem {
	names := []string{dottedName(f, 2), dottedName(f, 3), dottedName(f, 4)}
	if i := slices.IndexFunc(names, func(name string) bool { return name != "" && known(name) }); i >= 0 {
		return p.Fix(quoteIt, names[i])
	}
	// Its collection may not be installed.
	if full := dottedName(f, 3); full != "" && !b.misspelled(f) {
		return p.Fix("if you mean a collection's, "+quoteIt, full)
	}
	return p
}

// misspelled reports whether f, which is a table, reads as an action with a typo and its argument.
func (b *builder) misspelled(f source.Field) bool {
	near := problem.Nearest(f.Name(), b.Actions.Names())
	if near == "" {
		return false
	}
	spec, _ := b.find(near, f.Pos, place{})
	return spec.Open || slices.Contains(spec.Args, f.Fields[0].Name())
}

func (b *builder) isAction(name string) bool {
	_, fault := b.find(name, problem.Pos{}, place{})
	return fault == nil
}
