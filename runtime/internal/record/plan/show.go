package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// This file turns findings into what a reviewer sees, once all the run's secrets are known.

type presenter struct {
	*planner
	diffs map[edit]Change // each is worked out once, however many hosts have it
}

type edit struct {
	before, after string
	private       bool
}

func (w *planner) review() Review {
	p := &presenter{w, map[edit]Change{}}
	w.findings = append(w.findings, w.strangers()...)
	slices.SortStableFunc(w.findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.standing.Order, b.standing.Order), cmp.Compare(a.host, b.host))
	})
	var r Review
	for _, book := range w.books {
		r.Playbooks = append(r.Playbooks, w.portable(book.Path))
	}
	r.Hosts = slices.Sorted(maps.Keys(w.hosts))
	for _, f := range w.findings {
		if f.contest(); f.Kind != "" {
			r.Steps = append(r.Steps, p.step(f))
		}
	}
	r.Files = p.files()
	return *Merge(&r)
}

// contest opens a step that changes a path together with other hosts, to another end.
func (f *finding) contest() {
	for _, c := range f.changes {
		if f.standing.Grade < outside.Guessed && f.machine.Contested(f.actor.Step, c.Path) {
			doubt := draft.Contest(c.Path)
			f.Kind, f.Why, f.standing.Grade, f.loose = AtApply, "it depends on "+doubt.Why, doubt.Grade, true
		}
	}
}

func (p *presenter) step(f *finding) Step {
	s := f.Step
	s.Hosts = []string{f.host}
	s.Play, s.Task = p.mask.name(s.Play), p.mask.name(s.Task)
	if cause, _, quotes := strings.Cut(s.Why, "; as things are now"); quotes && f.secret {
		s.Why = cause
	} else if f.secret && strings.HasPrefix(s.Why, "as things are now") {
		s.Why = ""
	}
	if s.Kind == Failed && f.secret && !f.noLog {
		s.Why = "it failed, and its message is withheld since it read a secret; -v shows that"
	}
	s.Why, s.Args = p.mask.text(f.derived.Text(s.Why)), p.mask.text(s.Args)
	switch {
	case f.item > 0 && f.secret:
		s.Item = fmt.Sprint("number ", f.item)
	case f.item > 0:
		s.Item = p.mask.name(value.Str(p.mask.value(lang.Plain(f.label))))
	}
	if f.kind != "" || (f.blind || f.derived != nil) && s.Kind != Failed {
		s.Args = p.arguments(f)
	}
	for _, c := range f.changes {
		if !c.Minor && s.Kind != Failed {
			s.Changes = append(s.Changes, p.change(f, c))
		}
	}
	return s
}

// arguments shows those that were evaluated, and any other as it is written. If the task
// read a secret, so are all: an encoding would get past the mask.
func (p *presenter) arguments(f *finding) string {
	if f.noLog {
		return "(hidden by no_log)"
	}
	args := written(f.task)
	if f.call != "" && !f.secret {
		args = f.args
	} else if !f.secret {
		args = args.Merge(f.args)
	}
	var declared value.Dict
	if action, ok := p.project.Plugins.Action(f.Action); ok && f.call != "" {
		declared = action.Arguments(f.args)
	}
	var words []string
	args, _ = p.mask.value(args).(value.Dict)
	for name, v := range args.All() {
		if declared.At(name) == "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER" || name == "content" && f.args.Has(name) && registry.TraitsOf(f.Action).Has(trait.HidesContent) {
			v = secret.Mask
		}
		switch text := value.Str(v); {
		case name == "cmd" && args.Len() == 1:
			words = append(words, text)
		case strings.ContainsAny(text, " \n") && v == text:
			words = append(words, value.Str(name)+"="+value.Repr(v))
		default:
			words = append(words, value.Str(name)+"="+text)
		}
	}
	if f.on != "" {
		words = append(words, "(on "+f.on+")")
	}
	return p.mask.name(strings.Join(words, " "))
}

// written returns a task's own arguments, with each template as its text.
func written(t *playbook.Task) (args value.Dict) {
	if t.Action == nil {
		return args
	}
	for _, layer := range t.Action.Args {
		if whole, ok := unevaluated(layer).(value.Dict); ok {
			args = args.Merge(whole)
		} else if layer != nil {
			args = args.Set("args", unevaluated(layer))
		}
	}
	return args
}

func unevaluated(v any) any {
	if lang.Evaluated(v) {
		return lang.Plain(v)
	}
	switch v := lang.Parts(v).(type) {
	case *lang.Template:
		return v.Source()
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = unevaluated(item)
		}
		return items
	case value.Dict:
		for name, member := range v.All() {
			v = v.Set(name, unevaluated(member))
		}
		return v
	}
	return secret.Mask // it is vaulted
}

func (p *presenter) change(f *finding, c draft.Change) Change {
	var shown Change
	switch c.What {
	case Create, Edit:
		shown = p.content(p.withheld(f, c), c.Before, c.After)
	case Run:
		if program, _, more := strings.Cut(c.Path, " "); more && f.noLog {
			c.Path = program + " (hidden by no_log)"
		}
		c.Path = p.mask.text(c.Path)
	}
	shown.What, shown.On = c.What, p.mask.name(f.on)
	shown.Path, shown.Before, shown.After = p.name(f, c.Path), p.name(f, c.From), p.name(f, c.To)
	return shown
}

// withheld says why nothing may be told of what a changed file holds, or is "".
func (w *planner) withheld(f *finding, c draft.Change) string {
	holdsKey := func(s draft.State) bool { return s.Text != nil && strings.Contains(*s.Text, "PRIVATE KEY-----") }
	switch why := w.confided.paths[located{f.address, c.Path}]; {
	case why != "":
		return why
	case f.secret || holdsKey(c.Before) || holdsKey(c.After):
		return "it holds a secret"
	case c.After.Private:
		return "it is a copy of a private file"
	}
	return ""
}

// private reports whether a real file is not for everyone to read. What such a file holds
// besides the lines that change may be a secret which drover has never met.
func private(s draft.State) bool { return s.Kind == "file" && s.Mode&0o004 == 0 }

// short is the size below which a file's hash could give it away.
const short = 256

func (p *presenter) content(withheld string, before, after draft.State) Change {
	if withheld != "" {
		return Change{Withheld: withheld}
	}
	e := edit{before.Sum, after.Sum, private(before)}
	if known, ok := p.diffs[e]; ok && after.Sum != "" {
		return known
	}
	if before.Kind != "file" {
		before.Text = new("")
	}
	var shown Change
	switch binary := func(s draft.State) bool { return !utf8.ValidString(*s.Text) || strings.Contains(*s.Text, "\x00") }; {
	case before.Text == nil || after.Text == nil:
		shown.Withheld = "it is larger than max_diff_size, or cannot be read; " + size(after)
	case binary(before) || binary(after):
		shown.Withheld = "it is not text; " + size(after)
	default:
		context := p.project.Settings.DiffContext
		if e.private {
			context = 0
		}
		shown = p.diff(*before.Text, *after.Text, context)
	}
	p.diffs[e] = shown
	return shown
}

func size(s draft.State) string {
	if s.Size < short || s.Sum == "" {
		return fmt.Sprintf("%d bytes", s.Size)
	}
	return fmt.Sprintf("%d bytes, SHA-1 %s", s.Size, s.Sum)
}

func (p *presenter) diff(before, after string, context int) Change {
	text, err := udiff.ToUnified("", "", before, udiff.Lines(before, after), context)
	if err != nil {
		return Change{Withheld: "there is no diff: " + err.Error()}
	}
	if i := strings.Index(text, "@@"); i >= 0 {
		text = text[i:]
	}
	return Change{Diff: p.mask.text(text)}
}

// files returns the sums of the edits to each file that has several.
func (p *presenter) files() (files []File) {
	type subject struct {
		host string
		located
	}
	type history struct {
		by          *finding
		first, last draft.Change
		edits       int
		withheld    string
	}
	all := map[subject]*history{}
	var subjects []subject
	for _, f := range p.findings {
		for _, c := range f.changes {
			s := subject{f.host, located{f.address, c.Path}}
			if c.What != Create && c.What != Edit && (c.What != Remove || all[s] == nil) || f.standing.Grade == outside.Unknown {
				continue
			}
			if all[s] == nil {
				all[s], subjects = &history{by: f, first: c}, append(subjects, s)
			}
			h := all[s]
			h.last, h.edits, h.withheld = c, h.edits+1, cmp.Or(h.withheld, p.withheld(f, c))
		}
	}
	for _, s := range subjects {
		if h := all[s]; h.edits > 1 && h.last.What != Remove && h.first.Before.Sum != h.last.After.Sum {
			sum := p.content(h.withheld, h.first.Before, h.last.After)
			sum.What, sum.Path, sum.On = h.first.What, p.name(h.by, s.path), p.mask.name(h.by.on)
			files = append(files, File{sum, []string{s.host}})
		}
	}
	return files
}
