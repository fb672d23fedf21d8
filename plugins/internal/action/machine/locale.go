package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type localeGen struct {
	names []string
	state string
}

const localeList = "/etc/locale.gen"

func (a *localeGen) Declare(s *sdk.Spec) {
	s.Doc("Builds or removes locales, by /etc/locale.gen and locale-gen, as Debian, Ubuntu and Arch do.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The locales, such as en_GB.UTF-8.").Required()
	s.String(&a.state, "state", "Whether they should be built.").Choices("absent", "present").Default("present")
	s.Returns("mechanism", "Always glibc.")
}

func (a *localeGen) Run(h *sdk.Host, r *sdk.Result) error {
	r.Dict = abi.DictOf("name", a.names, "mechanism", "glibc", "ubuntu_mode", false)
	built, supported := tool.Command("locale", "-a"), tool.Command("cat", "/usr/share/i18n/SUPPORTED", "/usr/local/share/i18n/SUPPORTED")
	list, err := files.Look(h, localeList, built, supported)
	if err = cmp.Or(err, tool.Failure("locale -a failed", built)); err != nil {
		return err
	} else if !list.Exists {
		return sdk.Errorf("%s is missing", localeList).Fix("install the package locales")
	}
	known := append(tool.Lines(supported.Stdout), list.Lines()...)
	pending := a.pending(built.Stdout)
	if len(pending) == 0 {
		return nil
	}
	if _, err := new(files.Editor).Edit(h, r, localeList, func(old files.Text) (files.Text, error) { return a.edit(old, pending, known) }); err != nil {
		return err
	}
	if r.Changed = true; h.Check {
		return nil
	}
	output, err := tool.Output(h, "locale-gen failed", tool.Script("locale-gen >&2 && locale -a"))
	if pending = a.pending(output); err == nil && len(pending) > 0 {
		return sdk.Errorf("locale-gen did not make %s %s", strings.Join(pending, ", "), a.state).Fix("check whether a package or /var/lib/locales/supported.d decides that")
	}
	return err
}

// pending returns the locales that are not in their state, given what locale -a printed.
func (a *localeGen) pending(built string) []string {
	return slices.DeleteFunc(slices.Clone(a.names), func(name string) bool {
		return slices.ContainsFunc(tool.Lines(built), func(other string) bool { return sameLocale(name, other) }) == (a.state == "present")
	})
}

// sameLocale compares names as glibc does, for which en_GB.UTF-8 is en_GB.utf8.
func sameLocale(a, b string) bool {
	a, codesetA, _ := strings.Cut(a, ".")
	b, codesetB, _ := strings.Cut(b, ".")
	return a == b && strings.EqualFold(strings.ReplaceAll(codesetA, "-", ""), strings.ReplaceAll(codesetB, "-", ""))
}

// definition returns a line without its comment sign, if it defines the locale.
func definition(line, name string) (string, bool) {
	fields := strings.Fields(strings.TrimLeft(line, "# \t"))
	return strings.Join(fields, " "), len(fields) == 2 && sameLocale(fields[0], name)
}

// edit switches the locales' lines on or off. One that is missing is taken from known.
func (a *localeGen) edit(old files.Text, names, known []string) (files.Text, error) {
	lines, prefix := old.Lines(), map[string]string{"absent": "# "}[a.state]
	var unknown []string
	for _, name := range names {
		defines := func(line string) bool { _, ok := definition(line, name); return ok }
		if !slices.ContainsFunc(lines, defines) && a.state == "present" {
			if i := slices.IndexFunc(known, defines); i >= 0 {
				lines = append(lines, known[i])
			} else {
				unknown = append(unknown, name)
			}
		}
		for i, line := range lines {
			if text, ok := definition(line, name); ok {
				lines[i] = prefix + text
			}
		}
	}
	if len(unknown) > 0 {
		return old, sdk.Errorf("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", ")).
			Fix("/usr/share/i18n/SUPPORTED lists those that are")
	}
	return files.OfLines(lines), nil
}
