// Package sdk is for writing drover plugins in Go.
//
// A plugin is a struct with two methods. Declare binds its fields to arguments,
// in the style of package flag. The other does the work, in straight-line code:
//
//	type motd struct{ text string }
//
//	func (m *motd) Declare(s *sdk.Spec) {
//		s.Doc("Sets the message of the day.")
//		s.String(&m.text, "text", "What it says.").Required()
//	}
//
//	func (m *motd) Run(h *sdk.Host, r *sdk.Result) error {
//		old := abi.Read{Path: "/etc/motd"}
//		if err := h.Do(&old); err != nil || old.Data == m.text {
//			return err
//		}
//		r.Changed = true
//		return h.Do(&abi.Write{Path: old.Path, Content: abi.Content{Data: m.text}})
//	}
//
//	func init() { sdk.Register(sdk.Action[motd]("motd")) }
//	func main() {}
//
// Build it with GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared. The other
// kinds are [Strategy], [Connection], [Filter], [Lookup], [Inventory] and
// [Callback]; the operations are in package [abi].
//
// Each call gets a new struct. Many calls share one instance of the module, but
// only one runs at a time: they take turns where they wait for the host. Wait
// only on the goroutine that the call began on, and with [Call.Sleep], never
// time.Sleep. To overlap operations, use [Call.Start].
package sdk

import "github.com/drover-run/drover/sdk/abi"

// A Plugin is what [Action], [Strategy] and the functions of the other kinds return.
type Plugin struct {
	kind   abi.Kind
	names  []string
	create func() Declarer
}

// A Declarer says what it is and takes. Declare runs once to describe the
// plugin, and again before each call to fill in its arguments, so it must do
// nothing else.
type Declarer interface{ Declare(s *Spec) }

// newPlugin takes the struct's type, and its pointer's, which has the methods.
func newPlugin[T any, P interface {
	*T
	Declarer
}](kind abi.Kind, name string, aliases []string) Plugin {
	return Plugin{kind, append([]string{name}, aliases...), func() Declarer { return P(new(T)) }}
}

var (
	registered []Plugin
	module     abi.Manifest // without its plugins
)

// Register adds plugins to the module. Call it from an init function: a module's
// main function never runs.
func Register(plugins ...Plugin) { registered = append(registered, plugins...) }

// Needs says which grants the module asks the operator for. Call it from an init
// function. No plugin starts without them, unless it names its own with [Spec.Needs].
func Needs(grants abi.Grants) { module.Needs = grants }

// Module gives the module a name that does not depend on its file's, and a version, such as
// "acme" and "1.4.0". Its pin and its grants are filed under that name. Call it from an init function.
func Module(name, version string) { module.Name, module.Version = name, version }

func manifest() *abi.Manifest {
	m := new(module)
	for _, p := range registered {
		s := Spec{declared: &abi.Declaration{Kind: p.kind, Name: p.names[0], Aliases: p.names[1:]}}
		p.create().Declare(&s)
		m.Plugins = append(m.Plugins, *s.declared)
	}
	return m
}

// bind returns a new struct of the named plugin, with args in its fields.
func bind(kind abi.Kind, name string, args abi.Dict) Declarer {
	for _, p := range registered {
		if p.kind == kind && p.names[0] == name {
			plugin, s := p.create(), Spec{args: args}
			plugin.Declare(&s)
			if s.others != nil {
				*s.others = s.args
			}
			return plugin
		}
	}
	panic("this module has no " + string(kind) + " named " + name)
}
