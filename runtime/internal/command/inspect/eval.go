package inspect

import (
	"cmp"
	"context"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// Eval gives the value of an expression or a template on a host, as JSON. The syntax is
// Jinja's or else expr's.
func Eval(ctx context.Context, p *project.Project, host, source string, jinja bool) (string, error) {
	if _, err := findHost(p, host); err != nil {
		return "", err
	}
	scope, err := outsidePlays(p, host)
	if err != nil {
		return "", err
	}
	syntax := lang.Expr
	if jinja {
		syntax = lang.Jinja
	}
	template := p.Lang.Text(source, syntax, problem.Pos{})
	if lang.Constant(template) {
		template = p.Lang.Expression(source, syntax, problem.Pos{})
	}
	v, err := p.Lang.Eval(ctx, template, scope)
	if err != nil {
		return "", err
	}
	v, _ = p.Mask().Value(v)
	return showValue(v)
}

func findHost(p *project.Project, name string) (*inventory.Host, error) {
	if host, ok := p.Inventory.Host(name); ok {
		return host, nil
	}
	return nil, problem.New("the inventory has no host named %q", name).Fix("list its hosts with drover inventory --graph")
}

// outsidePlays returns what a host sees without a playbook.
func outsidePlays(p *project.Project, host string) (*vars.Scope, error) {
	dir, err := localpath.Abs(cmp.Or(p.Settings.PlaybookDir, "."))
	if err != nil {
		return nil, err
	}
	return engine.HostScope(p, host, dir)
}

// showValue keeps a value on one line if it fits.
func showValue(v any) (string, error) {
	const width = 80
	if v == lang.Omit {
		return "omit", nil
	}
	text, err := pyjson.Encode(v, pyjson.Options{})
	if len(text) <= width {
		return text, err
	}
	return pyjson.Encode(v, pyjson.Options{Indent: 2})
}
