package hostfuncs

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/realpath"
	"github.com/drover-run/drover/internal/confine"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file is the gate's layer for the grants "paths" and "commands". It judges an operation
// by its text. Where its paths really lead is seen when it is sent: see confine_send.go.
//
// Either of write and exec alone is the whole target. So once a module has one of the two
// keys, it writes only to its paths and runs only its commands, even if that means none.

// confinable has every operation that a confined action may use, with the fields that it may
// set. Any other is refused, so that an addition to the ABI opens nothing.
var confinable = map[reflect.Type][]string{
	reflect.TypeFor[abi.Stat]():   {"Path", "Follow", "Checksum"},
	reflect.TypeFor[abi.Read]():   {"Path", "Limit", "Keep", "Base64"},
	reflect.TypeFor[abi.List]():   {"Path", "Depth", "Checksum", "Paged", "After"},
	reflect.TypeFor[abi.Glob]():   {"Pattern"},
	reflect.TypeFor[abi.Expand](): {"Text"},
	reflect.TypeFor[abi.Fetch]():  {"Path", "To", "Below", "Withhold"},
	reflect.TypeFor[abi.Write]():  {"Path", "Content", "From", "Attrs", "If", "Validate", "Backup", "Anew", "Scratch"},
	reflect.TypeFor[abi.Mkdir]():  {"Path", "Attrs", "Scratch"},
	reflect.TypeFor[abi.Remove](): {"Path"},
	reflect.TypeFor[abi.Link]():   {"Path", "Target"},
	reflect.TypeFor[abi.Change](): {"Path", "More", "Follow", "Attrs"},
	reflect.TypeFor[abi.Exec]():   {"Argv", "Timeout", "Keep", "Trim", "Terminal", "ReadOnly", "Scratch", "Intent", "Incidental"},
}

// offTarget has the operations that never reach the target. Other grants govern them.
var offTarget = []string{"arguments", "http", "inspect", "load", "locate", "login", "now", "render", "route", "run", "secret", "sleep", "variables", "walk"}

// maxPathNames bounds the looks that one path of a confined action costs.
const maxPathNames = 64

// confined reports whether the sender is an action whose module has paths or commands.
func (g gate) confined() bool {
	return g.guest != nil && g.guest.task != nil && g.guest.plugin.module.options.Grants.Confined()
}

// confinement is the layer that holds a guest to its paths and commands.
func (g gate) confinement(op transport.Op) error {
	if !g.confined() {
		return nil
	}
	c := g.guest
	if argument, ok := op.(*transport.Expand); ok {
		op = &argument.Expand
	}
	named, _ := op.(abi.Named)
	switch {
	case named == nil:
		return c.confine("paths", "an operation", problem.New("%v is confined, and cannot use %T", c.plugin, op))
	case slices.Contains(offTarget, named.MessageName()):
		return nil
	case c.plugin.module.options.Grants.Paths == nil && slices.Equal(c.task.rights(op), toRead):
		return nil // commands alone say nothing of reading
	case g.Windows():
		return c.confine("paths", "on Windows", problem.New("%v is confined by paths or commands, which drover can enforce only on POSIX targets", c.plugin).
			Fix("skip the task on Windows hosts, or pin the module without those keys in a project for them"))
	}
	if beyond := unconfinable(named); beyond != "" {
		return c.confine("paths", beyond, problem.New("%v is confined by paths or commands, and so cannot use %s", c.plugin, beyond).
			Fix("its author can do without that, or you can trust it with the whole target by taking both keys from [grants.%s]", c.plugin.module.options.Name))
	}
	if argv, runs := commandOf(op); runs {
		if err := c.needCommand(argv); err != nil {
			return err
		}
	}
	for _, u := range usesOf(op) {
		if err := c.needPath(u); err != nil {
			return err
		}
	}
	return nil
}

// unconfinable names what op has that no path or command can bound, or returns "".
func unconfinable(op abi.Named) string {
	v := reflect.ValueOf(op).Elem()
	allowed, known := confinable[v.Type()]
	if !known {
		return "the operation " + op.MessageName()
	}
	for field, given := range v.Fields() {
		if field.Name == "Outcome" { // the reply follows
			break
		}
		if !slices.Contains(allowed, field.Name) && !given.IsZero() && (given.Kind() != reflect.Slice || given.Len() > 0) {
			return op.MessageName() + " with " + strings.ToLower(field.Name)
		}
	}
	switch op := op.(type) {
	case *abi.Expand:
		if strings.Contains(op.Text, "$") {
			return "a $ in a path, which reads the target's environment"
		}
	case *abi.Link:
		// Only a leading .. means the same whatever becomes of other links.
		names := namesOf(op.Target)
		if first := slices.IndexFunc(names, func(name string) bool { return name != ".." && name != "." }); first >= 0 && slices.Contains(names[first:], "..") {
			return "a link whose text has .. after a name"
		}
	}
	return ""
}

func commandOf(op transport.Op) (argv []string, runs bool) {
	switch op := op.(type) {
	case *abi.Exec:
		return op.Argv, true
	case *abi.Write:
		return op.Validate, len(op.Validate) > 0
	}
	return nil, false
}

func (c *call) needCommand(argv []string) error {
	o := &c.plugin.module.options
	if confine.Commands(o.Grants.Commands).Allow(argv) {
		return nil
	}
	return c.confine("commands", strings.Join(argv, " "), problem.New("%v is not allowed to run %.400s on the target", c.plugin, quoteAll(argv)).
		Fix("if you trust it with that, put this under [grants.%s] in drover.toml: %s", o.Name, o.commandsEntry(argv)))
}

// needPath judges a path as it is written.
func (c *call) needPath(u use) error {
	names := namesOf(u.path)
	switch {
	case len(u.path) > realpath.MaxBytes || len(names) > maxPathNames:
		return c.confine("paths", u.path, problem.New("%v is confined, and used a path of more than %d bytes or %d names, which is the limit", c.plugin, realpath.MaxBytes, maxPathNames))
	case !path.IsAbs(u.path) || slices.Contains(names, "..") || slices.Contains(names, "."):
		return c.confine("paths", u.path, problem.New("%v is confined by paths, and so cannot use %.200q", c.plugin, u.path).Fix("give it a path that begins with /, without . or .. in it"))
	}
	if lacked := u.lacks(c.paths(), path.Clean(u.path)); lacked != "" {
		return c.confine("paths", lacked, c.outsidePaths(lacked, "use %.200q on the target", lacked))
	}
	return nil
}

// confineFacts keeps a confined action from the variables by which later tasks choose their
// programs, since it could name one that it has written.
func (c *call) confineFacts(result value.Dict) error {
	if !c.gate().confined() {
		return nil
	}
	facts, _ := result.At("ansible_facts").(value.Dict)
	for key := range facts.All() {
		if name := value.Str(key); strings.HasPrefix(name, "ansible_") {
			return c.confine("facts", name, problem.New("%v is confined by paths or commands, and so cannot set the fact %.200q", c.plugin, name).
				Fix("its author can give the fact a name that does not begin with ansible_"))
		}
	}
	return nil
}

func (c *call) paths() confine.Paths { return c.plugin.module.options.Grants.Paths }

// outsidePaths says that a pattern would have to be granted for the guest to do something.
func (c *call) outsidePaths(pattern, doing string, args ...any) *problem.Problem {
	o := &c.plugin.module.options
	return problem.New("%v is not allowed to "+doing, append([]any{c.plugin}, args...)...).
		Fix("if you trust it with that, %s", o.grantLine(onPaths, pattern))
}

// confine ends the call with a refusal, unless a simulation has its own say.
func (c *call) confine(key, item string, refusal error) error {
	if s := c.simulation(); s != nil && s.Grant(key, item, false) {
		return nil
	}
	return fatal{refusal}
}

func namesOf(p string) []string { return strings.FieldsFunc(p, func(r rune) bool { return r == '/' }) }
