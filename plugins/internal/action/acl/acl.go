// Package acl is the action on the access control lists of files.
package acl

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[acl]("ansible.posix.acl", "ansible.builtin.acl")}

type acl struct {
	path, state, mask                 string
	entry, kind, entity, permissions  string
	follow, inherited, recursive, nfs bool
}

func (a *acl) Declare(s *sdk.Spec) {
	s.Doc("Sets, removes or lists the entries of a file's access control list.")
	s.CheckMode()
	s.Path(&a.path, "path", "The file or directory.").Aliases("name").Required()
	s.String(&a.state, "state", "Whether the entry should be there. query only lists.").Choices("absent", "present", "query").Default("query")
	s.String(&a.kind, "etype", "Whom the entry is for.").Choices("group", "mask", "other", "user")
	s.String(&a.entity, "entity", "The user or group. Without it, the entry is for the file's own.")
	s.String(&a.permissions, "permissions", "What the entry allows, as in rwX.")
	s.String(&a.entry, "entry", "Those three in one, as in user:joe:rw or default:group:staff:r.")
	s.Bool(&a.inherited, "default", "Act on the list that a directory gives to what is made in it.")
	s.Bool(&a.recursive, "recursive", "Act on all below the directory too.").Aliases("recurse")
	s.Bool(&a.follow, "follow", "If path is a link, act on what it points to.").Default(true)
	s.String(&a.mask, "recalculate_mask", "Whether the mask is worked out again. By default it is, unless the entry is the mask.").
		Choices("default", "mask", "no_mask").Default("default")
	s.Bool(&a.nfs, "use_nfsv4_acls", "Act on an NFSv4 list. Ansible's module does such a task.")
	s.Returns("acl", "The entries afterwards.")
}

const linux = `[ -e /proc/sys/kernel ] || [ "$(uname)" = Linux ]`

func (a *acl) Run(h *sdk.Host, r *sdk.Result) error {
	if a.nfs {
		return tool.Decline("act on NFSv4 lists")
	}
	entry, err := a.settle()
	if err != nil {
		return err
	}
	set, get := a.commands(entry)
	system, stat, list := tool.QueryScript(linux), &abi.Stat{Path: a.path, Follow: true}, a.look(get...)
	looks, test := []abi.Op{system, stat, list}, &abi.Exec{}
	if set != nil {
		test = a.look(slices.Insert(slices.Clone(set), 1, "--test")...)
		looks = append(looks, test)
	}
	switch err := h.Do(looks...); {
	case err != nil:
		return err
	case system.Status != 0:
		return tool.Decline("act on the lists of another system than Linux")
	case stat.Entry.Kind == abi.Absent:
		return sdk.Errorf("%s does not exist, or cannot be reached", a.path)
	case test.Status != 0:
		return tool.Report(r, "setfacl failed", test)
	}
	if wouldChange(test.Stdout) {
		if err := tool.ApplyReported(h, r, "setfacl failed", tool.Command(set...)); err != nil {
			return err
		}
		list = a.look(get...)
		if err := h.Do(list); err != nil {
			return err
		}
	}
	if r.Set("msg", entry+" is "+a.state); set == nil {
		r.Set("msg", "current acl")
	}
	r.Set("acl", entries(list.Stdout))
	return tool.Report(r, "getfacl failed", list)
}

// look returns the operation for a program that only reads. One that walks a tree is too costly to run unasked.
func (a *acl) look(argv ...string) *abi.Exec {
	if a.recursive {
		return tool.Scratch(tool.Command(argv...))
	}
	return tool.Query(argv...)
}

// settle checks the arguments against each other, and returns the entry as setfacl takes it.
func (a *acl) settle() (string, error) {
	if a.entry != "" {
		if err := a.takeEntry(); err != nil {
			return "", err
		}
	}
	switch {
	case a.state == "query" && (a.recursive || a.mask != "default" || a.entry != ""):
		return "", sdk.Errorf("a query takes neither recursive, recalculate_mask nor entry").Fix("set state to present or absent")
	case a.state == "query":
		return "", nil
	case a.kind == "":
		return "", sdk.Errorf("the task does not say whom the entry is for").Fix("give etype, or begin entry with user, group, mask or other")
	case a.state == "absent" && a.entry == "" && (a.entity == "" || a.permissions != ""):
		return "", sdk.Errorf("an entry is removed by its etype and entity alone").Fix("give entity, and no permissions")
	case a.state == "absent" || a.permissions == "":
		return a.kind + ":" + a.entity, nil
	}
	return a.kind + ":" + a.entity + ":" + a.permissions, nil
}

// takeEntry reads [default:]KIND:ENTITY[:PERMISSIONS], in which the first letter of each keyword will do.
func (a *acl) takeEntry() error {
	if a.kind+a.entity+a.permissions != "" {
		return sdk.Errorf("entry does not go with etype, entity or permissions").Fix("give either entry or those")
	}
	parts := strings.Split(a.entry, ":")
	if a.entry[0] == 'd' || a.entry[0] == 'D' {
		a.inherited, parts = true, parts[1:]
	}
	if a.state == "absent" && (len(parts) == 2 || len(parts) == 3 && strings.Count(a.entry, ":") == 2) {
		parts = append(parts[:2], "")
	} else if len(parts) != 3 || a.state == "absent" {
		return sdk.Errorf("%q is not an entry that can be %s", a.entry, a.state).Fix("write it like user:joe:rw, or like user:joe to remove it")
	}
	for _, kind := range []string{"user", "group", "mask", "other"} {
		if strings.HasPrefix(strings.ToLower(parts[0]), kind[:1]) {
			a.kind = kind
		}
	}
	a.entity, a.permissions = parts[1], parts[2]
	return nil
}

// commands returns the calls that change the list and that print it. A query has only the second.
func (a *acl) commands(entry string) (set, get []string) {
	operand := a.path
	if operand == "-" { // which would mean the standard input
		operand = "./-"
	}
	scope := slices.Concat(tool.Flag(a.recursive, "--recursive"), tool.Flag(!a.follow, "--physical"), []string{"--", operand})
	inherited := tool.Flag(a.inherited, "-d")
	get = slices.Concat([]string{"getfacl", "--absolute-names", "--omit-header"}, inherited, scope)
	if a.state == "query" {
		return nil, get
	}
	verb := "-m"
	if a.state == "absent" {
		verb = "-x"
	}
	mask := slices.Concat(tool.Flag(a.mask == "mask", "--mask"), tool.Flag(a.mask == "no_mask", "--no-mask"))
	return slices.Concat([]string{"setfacl"}, inherited, []string{verb, entry}, mask, scope), get
}

// wouldChange reads what setfacl --test prints: for each file its two lists, with * for one that stays.
func wouldChange(test string) bool {
	return slices.ContainsFunc(tool.Lines(test), func(line string) bool { return !strings.HasSuffix(line, ": *,*") })
}

// entries returns the lines of a listing, in which an empty one parts two files.
func entries(listing string) []string {
	lines := []string{}
	for line := range strings.Lines(listing) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if n := len(lines); n > 0 && lines[n-1] == "" {
		return lines[:n-1]
	}
	return lines
}
