package abi

import "strings"

// A Manifest is what a module says about itself.
type Manifest struct {
	// Name is what the module's pin and grants are filed under: letters, digits, _ and -.
	// Without it the module is named after its file.
	Name    string
	Version string // such as 1.4.0: letters, digits, and any of . _ + -
	Plugins []Declaration
	Needs   Grants // of each plugin that does not declare its own
}

// Fields implements [Message].
func (m *Manifest) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("version", &m.Version)
	Structs(f, "plugins", &m.Plugins)
	Struct(f, "needs", &m.Needs)
}

// Grants are what a module may do beyond computing.
type Grants struct {
	Target    []string // read, write, exec, become
	Variables []string // names; a final * matches any ending
	Facts     []string // likewise, without the ansible_ prefix
	HTTP      []string // host or host:port
	Programs  []string // on the controller
	Folders   []string // on the controller, to read
	Secrets   []string
	Sessions  []string // ssh, winrm, local, served
	Handlers  []string // those whose results a strategy may see; a final * matches any ending
	// Check names the operations that are believed to only look in check mode:
	// exec, programs, http.
	Check []string
	// Paths confines operations on the target to these absolute paths. A * stands for any
	// part of one name, and a final /** for a folder and all below it.
	Paths []string
	// Commands confines exec to these argument lists. An argument "*" stands for any one
	// argument that does not begin with a dash.
	Commands [][]string
}

// Fields implements [Message].
func (m *Grants) Fields(f *Fields) {
	f.Strings("target", &m.Target)
	f.Strings("variables", &m.Variables)
	f.Strings("facts", &m.Facts)
	f.Strings("http", &m.HTTP)
	f.Strings("programs", &m.Programs)
	f.Strings("folders", &m.Folders)
	f.Strings("secrets", &m.Secrets)
	f.Strings("sessions", &m.Sessions)
	f.Strings("handlers", &m.Handlers)
	f.Strings("check", &m.Check)
	f.Strings("paths", &m.Paths)
	f.StringLists("commands", &m.Commands)
}

// A Kind says what a plugin decides, and so which messages it gets.
type Kind string

// The kinds of plugin.
const (
	Action     Kind = "action"
	Strategy   Kind = "strategy"
	Connection Kind = "connection"
	Filter     Kind = "filter"
	Lookup     Kind = "lookup"
	Inventory  Kind = "inventory"
	Callback   Kind = "callback"
)

// A Declaration describes one plugin. The host checks and converts arguments by
// it, and the documentation is made from it.
type Declaration struct {
	Kind       Kind
	Name       string   // such as ansible.posix.sysctl; its last part names it too
	Aliases    []string // further names of the same form
	Doc        string
	Args       []Arg
	Rules      []Rule
	Returns    []Return
	FreeForm   string   // the argument that takes a task's free-form text
	Open       bool     // arguments that are not declared are passed on as they are
	CheckMode  bool     // without it, the action is skipped in check mode
	Reconnects bool     // an unreachable target fails the operations, not the call
	Platform   Platform // what an action acts on, or a connection reaches
	Sliceable  bool     // the strategy means the same when each slice of a fleet runs its own
	Lockstep   bool     // the strategy has all hosts end a step before any begins a later one
	Events     []string // the only ones that the callback wants; all if empty
	Vets       bool     // before the run's first play, the strategy is called with no hosts, to find faults in its options
	WindsUp    bool     // the strategy goes on after a [Halt], so that it can still run handlers
	Needs      *Grants  // what it cannot start without; if nil, the manifest's
}

// Fields implements [Message].
func (m *Declaration) Fields(f *Fields) {
	f.String("kind", (*string)(&m.Kind))
	f.String("name", &m.Name)
	f.Strings("aliases", &m.Aliases)
	f.String("doc", &m.Doc)
	Structs(f, "args", &m.Args)
	Structs(f, "rules", &m.Rules)
	Structs(f, "returns", &m.Returns)
	f.String("free_form", &m.FreeForm)
	f.Bool("open", &m.Open)
	f.Bool("check_mode", &m.CheckMode)
	f.Bool("reconnects", &m.Reconnects)
	f.String("platform", (*string)(&m.Platform))
	f.Bool("sliceable", &m.Sliceable)
	f.Bool("lockstep", &m.Lockstep)
	f.Bool("vets", &m.Vets)
	f.Bool("winds_up", &m.WindsUp)
	f.Strings("events", &m.Events)
	Pointer(f, "needs", &m.Needs)
}

// ShortName returns a plugin's name without its collection.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// A Type says what an argument accepts, and what the guest receives for it.
type Type string

// The types of argument.
const (
	TypeString Type = "str"
	TypeBool   Type = "bool"
	TypeInt    Type = "int"
	TypeFloat  Type = "float"
	TypeList   Type = "list"
	TypeDict   Type = "dict"
	TypeRaw    Type = "raw"  // any value, unconverted
	TypePath   Type = "path" // text, with ~ and $NAME expanded on the target
	TypeMode   Type = "mode" // text; a number arrives in octal, as "0644"

	TypeSecret Type = "secret" // a handle

	// These arrive as a dict of "name", the text given, and "handle".
	TypeFile        Type = "file"        // a file or folder on the controller
	TypeTemplate    Type = "template"    // a template on the controller
	TypeScript      Type = "script"      // a command line whose first word is such a file
	TypeDestination Type = "destination" // where [Fetch] may write on the controller
)

// An Arg declares one argument.
type Arg struct {
	Name      string
	Type      Type
	Elements  Type // of a list; raw if empty
	Doc       string
	Aliases   []string
	Required  bool
	Default   any
	Choices   []any
	NoLog     bool     // its text is masked in the result
	Variables []string // the host variables that feed a connection's argument
	Refused   string   // if set, why the argument is not supported
	Grant     string   // the key of the grants that must cover its text, such as http
}

// Fields implements [Message].
func (m *Arg) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("type", (*string)(&m.Type))
	f.String("elements", (*string)(&m.Elements))
	f.String("doc", &m.Doc)
	f.Strings("aliases", &m.Aliases)
	f.Bool("required", &m.Required)
	f.Value("default", &m.Default)
	f.Values("choices", &m.Choices)
	f.Bool("no_log", &m.NoLog)
	f.Strings("variables", &m.Variables)
	f.String("refused", &m.Refused)
	f.String("grant", &m.Grant)
}

// A RuleKind is a way in which arguments depend on each other.
type RuleKind string

// The kinds of rule.
const (
	Exclusive RuleKind = "exclusive" // at most one of Args is given
	Together  RuleKind = "together"  // all of Args, or none
	OneOf     RuleKind = "one_of"    // at least one of Args
	Requires  RuleKind = "requires"  // all of Args, when If is given and, unless Is is nil, equals it
)

// A Rule relates several arguments.
type Rule struct {
	Kind RuleKind
	Args []string
	If   string
	Is   any
}

// Fields implements [Message].
func (m *Rule) Fields(f *Fields) {
	f.String("kind", (*string)(&m.Kind))
	f.Strings("args", &m.Args)
	f.String("if", &m.If)
	f.Value("is", &m.Is)
}

// A Return documents one key of an action's result.
type Return struct {
	Name, Doc string
	Secret    bool // every text in its value is masked in all output, for the rest of the run
}

// Fields implements [Message].
func (m *Return) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.String("doc", &m.Doc)
	f.Bool("secret", &m.Secret)
}
