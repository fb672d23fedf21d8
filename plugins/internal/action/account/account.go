// Package account holds the actions on users, groups and the keys that let them in.
//
// Accounts are read through getent, or from /etc where that is missing. They are
// changed by shadow's programs, or else by BusyBox's.
package account

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[user]("ansible.builtin.user"),
	sdk.Action[group]("ansible.builtin.group"),
	sdk.Action[getent]("ansible.builtin.getent"),
	sdk.Action[authorizedKey]("ansible.posix.authorized_key", "ansible.builtin.authorized_key"),
}

// lookup defines "lookup DATABASE [KEY]", which prints entries, and "say TAG TEXT",
// which prints each line of a text behind a tag, for [parseAnswers]. While
// $only_etc is set, lookup asks no directory service.
const lookup = `only_etc=
lookup() {
	[ -z "$only_etc" ] && getent -- "$@" 2>/dev/null || key=$2 awk -F: 'BEGIN { key = ENVIRON["key"] "" }
		key == "" || $1 == key || FILENAME != "/etc/shadow" && $3 == key' "/etc/$1" 2>/dev/null
}
say() {
	[ -z "$2" ] || printf '%s\n' "$2" | while IFS= read -r line; do printf '%s %s\n' "$1" "$line"; done
}
`

// dialect finds whose programs change the accounts. Other systems' have the same names
// and other meanings.
const dialect = `[ "$(uname -s)" = Linux ] || { echo "users and groups are managed only on Linux" >&2; exit 1; }
command -v useradd >/dev/null || say busybox yes
`

// answers are the lines that a script said, by tag.
type answers map[string][]string

func ask(h *sdk.Host, script string, args ...string) (answers, error) {
	output, err := tool.Output(h, "cannot read the accounts", tool.QueryScript(lookup+script+"\nexit 0", args...))
	return parseAnswers(output), err
}

func parseAnswers(output string) answers {
	found := answers{}
	for line := range strings.Lines(output) {
		tag, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		found[tag] = append(found[tag], text)
	}
	return found
}

func (a answers) has(tag string) bool    { return len(a[tag]) > 0 }
func (a answers) text(tag string) string { return strings.Join(a[tag], "\n") }

// An entry is a line of passwd, shadow or group. One that is missing is nil.
type entry []string

// The columns of an entry.
const (
	nameColumn    = 0
	hashColumn    = 1
	idColumn      = 2
	gidColumn     = 3
	commentColumn = 4
	homeColumn    = 5
	shellColumn   = 6
	membersColumn = 3 // of a group
)

func (e entry) at(column int) string {
	if column < len(e) {
		return e[column]
	}
	return ""
}

func (e entry) number(column int) int {
	n, _ := strconv.Atoi(e.at(column)) // the C library lists no entry whose ids are not numbers
	return n
}

// named returns the entry with that name. getent takes digits for an id, so what
// it found may be another's; a directory service may answer in another case.
func (a answers) named(tag, name string) entry {
	for _, line := range a[tag] {
		if e := entry(strings.Split(line, ":")); e[nameColumn] == name || !isNumber(name) {
			return e
		}
	}
	return nil
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// checkField refuses text that would spill into another column or line.
func checkField(name, text string) error {
	if strings.ContainsAny(text, ":\r\n") {
		return sdk.Errorf("%s may hold neither a colon nor a line break", name).Fix("remove it: the account files have no way to write one")
	}
	return nil
}

func checkName(argument, name string) error {
	if name == "" || name[0] == '-' {
		return sdk.Errorf("%s: %q is not an account's name", argument, name).Fix("give one that is not empty and does not begin with a dash")
	}
	return checkField(argument, name)
}

const localDoc = "Look only at the files in /etc, whatever a directory service has under this name. " +
	"Adding the account then takes libuser's programs, since shadow's refuse a name that is known."

// scope returns the start of a script that looks up accounts as the argument local says.
func scope(local bool) string {
	if local {
		return "only_etc=yes\n"
	}
	return ""
}

func notLocal(arguments string) error {
	return sdk.Errorf("%s can not be used with 'local'", arguments).Fix("leave out one or the other")
}

// A step is one change: a program to run, or else a cell to set.
type step struct {
	argv  []string
	stdin string // where a secret goes
	cell  cell
	// If the program's complaint has the words refusal, these steps take its place.
	refusal string
	instead []step
}

// A cell is a column of one entry, for what the target has no program to change.
type cell struct {
	database, name string
	column         int
	value          string
}

func run(parts ...[]string) step { return step{argv: slices.Concat(parts...)} }

func words(words ...string) []string { return words }

// option returns a flag and its number, if that was given.
func option(n sdk.Optional[int], flag, prefix string) []string {
	return tool.Flag(n.Set, flag, prefix+strconv.Itoa(n.Value))
}

// apply takes the steps in order, as far as the first that fails, whose status it returns.
func apply(h *sdk.Host, r *sdk.Result, steps []step) (status int, err error) {
	for _, s := range steps {
		if status, err := s.take(h, r); err != nil {
			return status, err
		}
	}
	if h.Plan {
		return 0, foretell(h, steps)
	}
	return 0, nil
}

func (s step) take(h *sdk.Host, r *sdk.Result) (status int, err error) {
	if s.argv == nil && h.Plan {
		return 0, nil // a plan must not show the file, with its hashes
	} else if s.argv == nil {
		// The editor's diff would show the whole file, with its hashes.
		_, err := new(files.Editor).Edit(h, new(sdk.Result), "/etc/"+s.cell.database, s.cell.set)
		return 0, err
	}
	command := tool.Command(s.argv...)
	command.Stdin, command.Intent = &abi.Content{Data: s.stdin}, s.intent()
	switch err = tool.Apply(h, nil, s.argv[0]+" failed", command); {
	case err == nil:
	case s.refusal != "" && strings.Contains(command.Stderr, s.refusal):
		return apply(h, r, s.instead)
	case command.Status == 127 && slices.Contains(words("luseradd", "lgroupadd"), s.argv[0]):
		return 0, sdk.Errorf("Failed to find required executable %q", s.argv[0]).Fix("install libuser, which local: true needs")
	default:
		return command.Status, err
	}
	for _, stream := range [][2]string{{"stdout", command.Stdout}, {"stderr", command.Stderr}} {
		if earlier, _ := r.At(stream[0]).(string); stream[1] != "" {
			r.Set(stream[0], earlier+stream[1])
		}
	}
	return 0, nil
}

// checkID refuses an id that another account has. It is for the ways of setting one
// that would hand it out again.
func checkID(h *sdk.Host, database, kind string, id int, name string) error {
	found, err := ask(h, `say holder "$(lookup "$1" "$2")"`, database, strconv.Itoa(id))
	if holder, _, _ := strings.Cut(found.text("holder"), ":"); holder != "" && holder != name {
		return sdk.Errorf("%s '%d' already exists with %s", kind, id, holder).Fix("choose another")
	}
	return err
}

func (c cell) set(old files.Text) (files.Text, error) {
	lines := old.Lines()
	for i, line := range lines {
		if e := strings.Split(line, ":"); e[nameColumn] == c.name && c.column < len(e) {
			e[c.column] = c.value
			lines[i] = strings.Join(e, ":")
			return files.OfLines(lines), nil
		}
	}
	return old, sdk.Errorf("/etc/%s has no entry for %s", c.database, c.name).Fix("change the account where it is kept")
}
