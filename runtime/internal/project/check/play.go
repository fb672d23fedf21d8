package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/sdk/abi"
)

// A play is what is gathered on the way through one.
type play struct {
	*playbook.Play
	entered  map[string]bool // included files and roles
	known    []string        // patterns of the names that notify a handler
	notified []notification
	opaque   bool // an include that was not followed may bring more handlers
}

type notification struct {
	name     string
	pos      problem.Pos
	severity Severity
}

func (c *checker) play(written *playbook.Play) {
	at := place{play: &play{Play: written, entered: map[string]bool{}}, vars: vars.Stack{}.With(written.Vars), severity: Error}
	if mayHold(written.IgnoreErrors) {
		at.severity = Warning
	}
	at.defaults = len(written.ModuleDefaults) > 0
	c.inventory(written)
	c.define(written.Vars)
	for _, prompt := range written.Prompts {
		c.declare(prompt.Name)
	}
	for _, file := range written.VarsFiles {
		at.vars = at.vars.With(c.varsFile(file, at))
	}
	c.strategy(written)
	c.grants(c.UngrantedPlay(written))
	c.keywords(written.Pos, &written.Keywords, written.Values(), at)
	c.tasks(slices.Concat(written.PreTasks, written.Tasks, written.PostTasks), at)
	at.handlers = true
	c.tasks(written.Handlers, at)
	c.notifications(at.play)
}

// inventory notes the variables of every host, since any may be read through hostvars.
func (c *checker) inventory(p *playbook.Play) {
	if !c.once("inventory " + p.Dir) {
		return
	}
	hosts := c.Inventory.Hosts()
	if local, err := c.Inventory.Match("localhost"); err == nil {
		hosts = append(hosts, local...)
	}
	for _, host := range hosts {
		stack, err := c.Inventory.Vars(host, p.Dir)
		if err != nil {
			c.add(Error, err)
		}
		c.define(stack...)
	}
}

func (c *checker) varsFile(file playbook.VarsFile, at place) vars.Layer {
	c.use(lang.List(file.Names), file.Pos, at)
	var tried []string
	for _, written := range file.Names {
		name, ok := c.static(written, at).(string)
		if !ok {
			c.possibleVars([]string{at.Dir}, written)
			return nil
		}
		if path, err := lookup.Find([]string{at.Dir}, "vars", name); err == nil {
			return c.readVars(path, Error)
		}
		tried = append(tried, name)
	}
	severity := Warning
	if source.IsTOML(file.Pos.File) {
		severity = unlessConstant(Error, lang.List(file.Names))
	}
	c.add(severity, problem.At(file.Pos, "vars file %s was not found", strings.Join(tried, " or ")).
		Fix("a relative name is looked for in %s and its vars folder", at.Dir))
	return nil
}

func (c *checker) strategy(p *playbook.Play) {
	if p.Strategy != nil {
		return
	}
	if err := c.Loader.CheckStrategy(c.Settings.Strategy); err != nil {
		c.add(Error, problem.Locate(problem.Pos{File: c.Settings.Origin("strategy")}, err))
	}
}

// keywords checks what plays, blocks and tasks have in common.
func (c *checker) keywords(pos problem.Pos, k *playbook.Keywords, values []any, at place) {
	for _, v := range values {
		c.use(v, pos, at)
	}
	for _, defaults := range k.ModuleDefaults {
		c.use(defaults.Args, pos, at)
	}
	if name, ok := k.Connection.(string); ok {
		if _, found := c.Plugins.Connection(name); !found {
			c.add(at.severity, problem.At(pos, "there is no connection %q", name).Suggest(abi.ShortName(name), c.Plugins.Names(abi.Connection)))
		}
	}
	names, isList := value.List(lang.Parts(k.Notify))
	if !isList {
		names = []any{k.Notify}
	}
	for _, name := range names {
		if name, ok := name.(string); ok && name != "" {
			at.notified = append(at.notified, notification{name, pos, at.severity})
		}
	}
}

// grants reports missing grants, which end a run whatever failures it handles.
func (c *checker) grants(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			c.add(Error, err)
		}
	} else if err != nil {
		c.add(Error, err)
	}
}

// handler notes the names that a handler answers to.
func (at place) handler(t *playbook.Task) {
	for _, topic := range t.Listen {
		at.known = append(at.known, pattern(topic))
	}
	if t.Name == nil {
		return
	}
	name := pattern(t.Name)
	at.known = append(at.known, name)
	if role := at.role(); role != nil {
		at.known = append(at.known, pattern(role.Name)+" : "+name, pattern(role.ShortName())+" : "+name)
	}
}

func (c *checker) notifications(p *play) {
	// To path.Match, a star stops at a slash.
	flat := strings.NewReplacer("/", "\x00").Replace
	for _, n := range p.notified {
		if slices.Contains(p.known, n.name) || slices.ContainsFunc(p.known, func(known string) bool {
			matches, _ := path.Match(flat(known), flat(n.name)) // pattern escapes what it could trip on
			return matches
		}) {
			continue
		}
		if p.opaque || !c.Settings.ErrorOnMissingHandler {
			n.severity = Warning
		}
		c.add(n.severity, problem.At(n.pos, "there is no handler %q", n.name).Fix("define it, or correct notify").Suggest(n.name, slices.Values(p.known)))
	}
}

var unknownPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*%\}`) })

// pattern returns a shell pattern for all that text, or a template, may come to.
func pattern(v any) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
	if lang.Constant(v) {
		return escape(value.Str(v))
	}
	t, ok := v.(*lang.Template)
	if !ok || !unknownPart().MatchString(t.Source()) {
		return "*"
	}
	parts := unknownPart().Split(t.Source(), -1)
	for i, part := range parts {
		parts[i] = escape(part)
	}
	return strings.Join(parts, "*")
}

// mayHold reports whether a boolean keyword is true, or could be.
func mayHold(v any) bool {
	holds, known := value.Bool(v)
	return v != nil && (holds || !known)
}

// unlessConstant softens a finding about a value that a host's variables may change.
func unlessConstant(severity Severity, v any) Severity {
	if lang.Constant(v) {
		return severity
	}
	return Warning
}
