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

// Grants are what a module may do beyond computing.
type Grants struct {
	Target    []string // read, write, exec, become
	Variables []string // names; a final * matches any ending, but never a credential
	Facts     []string // likewise, without the ansible_ prefix
	HTTP      []string // host:port, or a host for the ports 80 and 443
	Programs  []string // on the controller, exactly as [Run.Argv] will name them
	Folders   []string // on the controller, to read
	Secrets   []string // names of the controller's environment variables
	Sessions  []string // ssh, winrm, local, served
	Handlers  []string // those whose results a strategy may see; a final * matches any ending
	// Check names the operations that are believed to only look in check mode:
	// exec, programs, http.
	Check []string
	// Paths confines operations on the target to these absolute paths. A * stands for any
	// part of one name, and a final /** for a folder and all below it.
	Paths []string
	// Commands confines exec to these argument lists. An argument "*" stands for any one
	// argument that does not begin with - or +.
	Commands [][]string
}

// Confined reports whether it has Paths or Commands. An empty list counts, and allows nothing.
func (m *Grants) Confined() bool { return m.Paths != nil || m.Commands != nil }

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
	Kind Kind
	// Name has letters, digits, _, - and dots. acme.web.deploy answers to deploy too. It may
	// not begin with "ansible.", or be another plugin's.
	Name       string
	Aliases    []string // further names of the same form
	Doc        string   // what it does; the first sentence is the summary
	Args       []Arg    // a filter's positional arguments fill them in order
	Rules      []Rule
	Returns    []Return
	FreeForm   string   // the argument that takes a task's free-form text
	Open       bool     // arguments that are not declared are passed on as they are
	CheckMode  bool     // the action honours [RunAction.Check]; without it, it is skipped in check mode
	Reconnects bool     // an unreachable target fails the operations; without it, that ends the call
	Platform   Platform // what an action acts on, or a connection reaches; on another, an action fails at its first operation there
	Sliceable  bool     // the strategy means the same when each slice of a fleet runs its own; without it, it is refused in a slice
	// Lockstep says that the strategy has all hosts end a step before any begins a later one.
	// The first host then decides on "meta: end_play" for all, and output is grouped by task.
	Lockstep bool
	Events   []string // the only ones that the callback wants; all if empty
	Vets     bool     // before the run's first play, the strategy is called with no hosts, to find faults in its options
	WindsUp  bool     // the strategy goes on after a [Halt], so that it can still run handlers
	Needs    *Grants  // what it cannot start without, even if that is empty; if nil, the manifest's
}

// ShortName returns a plugin's name without its collection.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// A Type says what an argument accepts, and what the guest receives for it. One that
// arrives with a handle takes no default, and cannot be that of a list's items. Files and
// destinations are for actions, and the host looks for one only when its handle is used.
type Type string

// The types of argument.
const (
	TypeString Type = "str"   // anything, as Python would print it
	TypeBool   Type = "bool"  // also yes, no, on, off, 1, 0 and the like
	TypeInt    Type = "int"   // also a numeric string
	TypeFloat  Type = "float" // likewise
	TypeList   Type = "list"  // also a number, or text with commas
	TypeDict   Type = "dict"  // also JSON, or a=1 b=2
	TypeRaw    Type = "raw"   // any value, unconverted; a tuple arrives as a list, and a time as text
	TypePath   Type = "path"  // text, with ~ and $NAME expanded on the target, which needs the grant read
	TypeMode   Type = "mode"  // text; a number arrives in octal, as "0644"

	TypeSecret Type = "secret" // text, which arrives as a handle: good as content or in a header, but not for reading

	TypeFile        Type = "file"        // a file or folder under files/, which arrives as a dict of "name", the text given, and "handle"
	TypeTemplate    Type = "template"    // a file under templates/; likewise
	TypeScript      Type = "script"      // a command line whose first word is a [TypeFile]; likewise
	TypeDestination Type = "destination" // where [Fetch] may write on the controller; likewise
)

// An Arg declares one argument.
type Arg struct {
	Name      string
	Type      Type // [TypeRaw] if empty
	Elements  Type // of a list; raw if empty
	Doc       string
	Aliases   []string
	Required  bool
	Default   any
	Choices   []any
	NoLog     bool     // its text is masked in results and log lines
	Variables []string // the host variables that feed a connection's argument
	Refused   string   // if set, giving the argument is an error, and this is the reason
	// Grant is the key of the [Grants] that must cover its text before the plugin starts:
	// variables, facts, programs, secrets, paths, or for a URL http.
	Grant string
}

// A RuleKind is a way in which arguments depend on each other.
type RuleKind string

// The kinds of rule.
const (
	Exclusive RuleKind = "exclusive" // at most one of [Rule.Args] is given
	Together  RuleKind = "together"  // all of [Rule.Args], or none
	OneOf     RuleKind = "one_of"    // at least one of [Rule.Args]
	Requires  RuleKind = "requires"  // all of [Rule.Args], when the argument [Rule.If] is given and, unless [Rule.Is] is nil, equals that
)

// A Rule relates several arguments.
type Rule struct {
	Kind RuleKind
	Args []string
	If   string
	Is   any
}

// A Return documents one key of an action's result.
type Return struct {
	Name, Doc string
	Secret    bool // every text in its value is masked in all output, for the rest of the run
}
