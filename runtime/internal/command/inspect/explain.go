// Package inspect answers questions about a project in text, and reaches no host: what a
// variable is and why ([Explain]), what an expression gives ([Eval]), what a run would do
// ([Listing]), what the inventory holds ([Inventory]), and what this machine can drive ([Capacity]).
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// Explain says what a variable is on a host, where it comes from, and what it beat: in each
// play of the first playbook, or without one, outside any play.
func Explain(ctx context.Context, p *project.Project, host, variable string, playbooks []string, warn func(string)) (lines []string, _ error) {
	e := &explanation{Project: p, ctx: ctx, variable: variable, warn: warn}
	if err := e.explain(host, playbooks); err != nil {
		return nil, err
	}
	return e.lines, nil
}

// An explanation is what there is to say of one variable on one host.
type explanation struct {
	*project.Project
	ctx      context.Context
	warn     func(string)
	variable string

	lines []string
	found bool
	scope *vars.Scope // the last, for suggesting a name
}

func (e *explanation) explain(name string, playbooks []string) error {
	host, err := findHost(e.Project, name)
	if err != nil {
		return err
	}
	books, err := e.Playbooks(e.ctx, playbooks)
	if err != nil {
		return err
	}
	if len(books) > 0 {
		e.inPlays(host.Name, books[0].Plays)
	} else {
		scope, err := outsidePlays(e.Project, host.Name)
		if err != nil {
			return err
		}
		e.describe(e.see(scope), "", nil)
	}
	switch {
	case e.scope == nil:
		return problem.New("no play of %s is for %s", playbooks[0], name).Fix("leave the playbook out, to see the inventory's variables")
	case !e.found:
		return problem.New("nothing sets %s for %s", e.variable, name).
			Fix("name a whole variable, and the playbook if a play or a role sets it").Suggest(e.variable, e.scope.Names())
	}
	return nil
}

func (e *explanation) inPlays(host string, plays []*playbook.Play) {
	for _, play := range plays {
		scopes, err := engine.Scopes(e.ctx, e.Project, play, host)
		if err != nil {
			e.warn("this play is left out: " + e.Mask().Text(problem.Locate(play.Pos, err).Error()))
		} else if scopes.Start != nil {
			if e.lines != nil {
				e.lines = append(e.lines, "")
			}
			e.lines = append(e.lines, fmt.Sprintf("PLAY [%s] %s", e.Mask().Text(scopes.Name), shortPlace(play.Pos)))
			e.inPlay(scopes, engine.LaterSettings(play, e.variable))
		}
	}
}

// inPlay begins with each role that sees the variable otherwise than the rest of the play does.
func (e *explanation) inPlay(scopes engine.PlayScopes, later []vars.Setting) {
	start := e.see(scopes.Start)
	var sights []sight
	uses := map[verdict][]string{}
	for _, role := range scopes.Roles {
		if s := e.see(role.Scope); s.verdict != start.verdict {
			if uses[s.verdict] == nil {
				sights = append(sights, s)
			}
			uses[s.verdict] = append(uses[s.verdict], fmt.Sprintf("%s (%s)", role.Role, shortPlace(role.Pos)))
			later = slices.DeleteFunc(later, func(l vars.Setting) bool { return l.Level == "task vars" && l.Pos == s.from })
		}
	}
	for _, s := range sights {
		e.describe(s, "in role "+strings.Join(uses[s.verdict], ", "), nil)
	}
	if sights == nil {
		e.describe(start, "", later)
	} else {
		e.describe(start, "elsewhere in the play", later)
	}
}

// A sight is the variable as one scope has it.
type sight struct {
	verdict
	settings []vars.Setting
}

// A verdict is equal for scopes in which the same setting wins, with the same value.
type verdict struct {
	says string
	from problem.Pos
}

func (e *explanation) see(scope *vars.Scope) sight {
	s := sight{verdict{says: "is not defined"}, scope.Settings(e.variable)}
	if e.scope = scope; len(s.settings) > 0 {
		s.verdict = verdict{e.evaluate(s.settings[0].Value, scope), s.settings[0].Pos}
	}
	return s
}

// describe says what the variable is, under a heading unless that is "".
func (e *explanation) describe(seen sight, heading string, later []vars.Setting) {
	settings := seen.settings
	e.found = e.found || len(settings)+len(later) > 0
	if heading != "" {
		heading += ": "
	}
	e.lines = append(e.lines, heading+e.variable+" "+seen.says)

	var rows [][]string
	for i, s := range settings {
		verb := "  beats"
		if i == 0 {
			verb = "  from"
		}
		rows = append(rows, []string{verb, shortPlace(s.Pos), s.Level, e.written(s.Value)})
	}
	for _, s := range later {
		if len(settings) > 0 && (s.Pos == settings[0].Pos || unbeatable(settings[0])) {
			continue
		}
		row := []string{"  later", shortPlace(s.Pos), s.Level}
		if s.Level != "register" {
			row = append(row, e.written(s.Value))
		}
		rows = append(rows, row)
	}
	if rows != nil {
		e.lines = append(e.lines, output.Columns(rows)...)
	}
}

// unbeatable reports whether no setting inside the play can beat the winner.
func unbeatable(winner vars.Setting) bool {
	return winner.Level == "built in" || winner.Level == "extra variables"
}

func (e *explanation) evaluate(written any, scope *vars.Scope) string {
	ctx := secret.Watch(e.ctx)
	v, err := e.Lang.Eval(ctx, written, scope)
	if err != nil {
		return "has no value here: " + e.Mask().Text(err.Error())
	}
	v, masked := e.Mask().Value(v)
	if secret.Touched(ctx) && !masked && !e.Settings.ShowSecrets {
		v = secret.Mask // made from a secret, in a way that hides it from the mask
	}
	text, err := showValue(v)
	if err != nil {
		text = value.Repr(v)
	}
	return "= " + text
}

// written shows the beginning of a value as its file has it, without evaluating it.
func (e *explanation) written(v any) string {
	const width = 60
	budget := width
	masked, _ := e.Mask().Value(asWritten(v, &budget))
	text, err := pyjson.Encode(masked, pyjson.Options{})
	if err != nil {
		text = value.Repr(masked)
	}
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width]) + "..."
	}
	return text
}

// asWritten gives the first parts of a value, with each template as its text.
func asWritten(v any, budget *int) any {
	*budget--
	v = lang.Plain(v)
	switch v := lang.Parts(v).(type) {
	case *lang.Template:
		return v.Source()
	case lang.View:
		return "..."
	case []any:
		items := []any{}
		for i := 0; i < len(v) && *budget > 0; i++ {
			items = append(items, asWritten(v[i], budget))
		}
		return items
	case value.Dict:
		var d value.Dict
		for key, item := range v.All() {
			if *budget > 0 {
				d = d.Set(key, asWritten(item, budget))
			}
		}
		return d
	}
	if !lang.Constant(v) {
		return secret.Mask
	}
	return v
}

func shortPlace(pos problem.Pos) string { return cmp.Or(output.ShortPlace(pos), "-") }
