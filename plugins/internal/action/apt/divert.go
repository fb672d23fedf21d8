package apt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type divert struct {
	path, state, holder, to string
	rename, force           bool
}

func (a *divert) Declare(s *sdk.Spec) {
	s.Doc("Has dpkg install a package's file under another name, so that an upgrade leaves your own version alone.")
	s.CheckMode()
	s.Path(&a.path, "path", "The file, by the path that its package gives it.").Required()
	s.String(&a.state, "state", "Whether the diversion should exist.").Choices("absent", "present").Default("present")
	s.String(&a.holder, "holder", "The one package whose file is not diverted. The default is LOCAL, which means none.")
	s.Path(&a.to, "divert", "Where the file goes. The default is path with .distrib after it.")
	s.Bool(&a.rename, "rename", "Move the file there when the diversion is added, and back when it is removed.")
	s.Bool(&a.force, "force", "Let rename delete a file that is in the way.")
	s.Returns("diversion", "Its path, state, divert and holder afterwards.")
	s.Returns("commands", "The calls of dpkg-divert.")
	s.Returns("messages", "What each said.")
}

// A diversion says where dpkg puts a path. The zero one is absent.
type diversion struct{ holder, to string }

func (d diversion) describe(path string) abi.Dict {
	if d == (diversion{}) {
		return abi.DictOf("path", path, "state", "absent", "divert", nil, "holder", nil)
	}
	return abi.DictOf("path", path, "state", "present", "divert", d.to, "holder", d.holder)
}

func (a *divert) wanted() diversion {
	if a.state == "absent" {
		return diversion{}
	}
	return diversion{cmp.Or(a.holder, "LOCAL"), cmp.Or(a.to, a.path+".distrib")}
}

// A diverter is the target's dpkg-divert.
type diverter struct {
	program  string
	noRename bool // it has that option, and warns of a call with neither
}

const askDiverter = `command -v dpkg-divert || { echo "dpkg-divert is not installed" >&2; exit 1; }
holder=$(dpkg-divert --listpackage -- "$1") || exit
printf '%s\n' "$holder"
dpkg-divert --truename -- "$1" && dpkg-divert --version`

func (a *divert) observe(h *sdk.Host, r *sdk.Result) (diverter, diversion, error) {
	look := tool.QueryScript(askDiverter, a.path)
	if err := cmp.Or(h.Do(look), tool.Report(r, "cannot read the diversions", look)); err != nil {
		return diverter{}, diversion{}, err
	}
	lines := append(strings.Split(look.Stdout, "\n"), "", "", "")
	_, version, _ := strings.Cut(lines[3], "version ")
	version, _, _ = strings.Cut(version, " ")
	d := diverter{lines[0], compareVersions(version, "1.19.1") >= 0}
	if lines[1] == "" {
		return d, diversion{}, nil
	}
	return d, diversion{lines[1], lines[2]}, nil
}

// command returns the call that makes path's diversion want, from none or from any if want is none.
func (d diverter) command(path string, want diversion, rename, naming bool) []string {
	argv := slices.Concat([]string{d.program}, tool.Flag(rename, "--rename"), tool.Flag(!rename && d.noRename, "--no-rename"))
	switch want.holder {
	case "":
		return append(argv, "--remove", path)
	case "LOCAL":
		argv = append(argv, "--local")
	default:
		argv = append(argv, "--package", want.holder)
	}
	return slices.Concat(argv, tool.Flag(naming, "--divert", want.to), []string{"--add", path})
}

// plan returns the calls that lead from found to what is wanted. dpkg cannot alter a
// diversion, so one that differs is removed and added again.
func (a *divert) plan(d diverter, found diversion) [][]string {
	want := a.wanted()
	if found == want || found.holder == "" || want.holder == "" {
		return [][]string{d.command(a.path, want, a.rename, a.to != "")}
	}
	return [][]string{d.command(a.path, diversion{}, false, false), d.command(a.path, want, false, a.to != "")}
}

func (a *divert) Run(h *sdk.Host, r *sdk.Result) error {
	if err := tool.OneLine("path", a.path); err != nil {
		return err
	}
	d, found, err := a.observe(h, r)
	if err != nil {
		return err
	}
	calls, want := a.plan(d, found), a.wanted()
	var messages []string
	switch {
	case found == want:
		var said string
		said, err = tool.Output(h, "dpkg-divert failed", tool.Query(rehearsal(calls[0])...))
		messages = []string{said}
	case len(calls) == 1:
		messages, err = a.toggle(h, r, calls[0], found)
	default:
		messages, err = a.replace(h, r, d, calls, found)
	}
	if err != nil {
		r.Set("diversion", found.describe(a.path))
		return err
	}
	commands := make([]string, len(calls))
	for i, argv := range calls {
		commands[i], messages[i] = strings.Join(argv, " "), strings.TrimRight(messages[i], "\n")
	}
	r.Dict = abi.DictOf("diversion", want.describe(a.path), "commands", commands, "messages", messages, "diff", abi.Dict{})
	if h.Diff {
		r.Set("diff", abi.DictOf("before", found.describe(a.path), "after", want.describe(a.path)))
	}
	return nil
}

func rehearsal(argv []string) []string { return slices.Insert(slices.Clone(argv), 1, "--test") }

// toggle adds or removes the diversion. A rehearsal tells whether a file is in the way,
// and gives check mode its message.
func (a *divert) toggle(h *sdk.Host, r *sdk.Result, argv []string, found diversion) ([]string, error) {
	test, run := tool.Scratch(tool.Command(rehearsal(argv)...)), tool.Command(argv...)
	if err := h.Do(test); err != nil {
		return nil, err
	}
	switch inTheWay := strings.Contains(test.Stderr, "rename involves overwriting"); {
	case inTheWay && a.force:
		obstacle := a.path
		if found.holder == "" {
			obstacle = a.wanted().to
		}
		if err := tool.Apply(h, nil, "cannot remove "+obstacle, tool.Command("rm", "-f", "--", obstacle)); err != nil {
			return nil, err
		}
	case inTheWay:
		return nil, sdk.Errorf("%w", tool.Report(r, "dpkg-divert failed", test)).Fix("move one of the two files away, or set force: true")
	case test.Status != 0:
		return nil, tool.Report(r, "dpkg-divert failed", test)
	}
	err := tool.ApplyReported(h, r, "dpkg-divert failed", run)
	return []string{cmp.Or(run.Stdout, test.Stdout)}, err
}

// replace removes the diversion and adds another, with the diverted file. If dpkg
// refuses the new one, it puts the old one back.
func (a *divert) replace(h *sdk.Host, r *sdk.Result, d diverter, calls [][]string, found diversion) ([]string, error) {
	said, err := tool.Output(h, "dpkg-divert failed", tool.Query(rehearsal(calls[0])...))
	if err != nil {
		return nil, err
	}
	run := tool.Script(sdk.Sprintf(`%s >/dev/null || exit
%s || { status=$?; %s >/dev/null; exit $status; }
[ ! -e "$1" ] || [ -e "$2" ] || mv -- "$1" "$2"`, sdk.Quote(calls[0]...), sdk.Quote(calls[1]...), sdk.Quote(d.command(a.path, found, false, true)...)),
		found.to, a.wanted().to)
	err = tool.ApplyReported(h, r, "dpkg-divert failed", run)
	return []string{said, cmp.Or(run.Stdout, "Running in check mode")}, err
}
