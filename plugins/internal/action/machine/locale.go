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
	s.String(&a.state, "state", "Whether they should be built. absent removes them only if all are.").Choices("absent", "present").Default("present")
	s.Returns("mechanism", "Always glibc.")
}

func (a *localeGen) Run(h *sdk.Host, r *sdk.Result) error {
	r.Dict = abi.DictOf("name", a.names, "mechanism", "glibc", "ubuntu_mode", false)
	built, supported := tool.Query("locale", "-a"), tool.Query("cat", "/usr/share/i18n/SUPPORTED", "/usr/local/share/i18n/SUPPORTED")
	list, err := files.Look(h, localeList, built, supported)
	if err = cmp.Or(err, tool.Failure("locale -a failed", built)); err != nil {
		return err
	} else if !list.Exists {
		return sdk.Errorf("%s is missing", localeList).Fix("install the package locales")
	}
	known := append(tool.Lines(supported.Stdout), list.Lines()...)
	pending := a.pending(built.Stdout)
	if len(pending) == 0 || a.state == "absent" && !slices.ContainsFunc(pending, removable) {
		return nil
	} else if a.state == "absent" && len(pending) < len(a.names) {
		r.Warn("%s stays, since absent acts only when all its locales are built: loop over them", strings.Join(pending, ", "))
		return nil
	}
	// locale-gen builds only what the file lists, so the lines of those that are built count too.
	edit := func(old files.Text) (files.Text, error) { return a.edit(old, pending, known) }
	if _, err := new(files.Editor).Edit(h, r, localeList, edit); err != nil {
		return err
	}
	generate := tool.Script("locale-gen >&2 && locale -a")
	if err = tool.Apply(h, nil, "locale-gen failed", generate); h.Check { // it expects all to be built
		r.Changed = true
		return err
	}
	left := a.pending(generate.Stdout)
	r.Changed = err == nil && (r.Changed || !slices.Equal(left, pending))
	if err != nil || len(left) == 0 {
		return err
	} else if a.state == "absent" {
		r.Warn("locale-gen does not remove %s, which a package or /var/lib/locales/supported.d provides", strings.Join(left, ", "))
		return nil
	}
	return sdk.Errorf("locale-gen did not build %s", strings.Join(left, ", ")).Fix("run it by hand to see why")
}

// removable is false for the locales that are part of the C library.
func removable(name string) bool {
	return name != "C" && name != "POSIX" && !strings.HasPrefix(name, "C.")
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

// edit switches the locales' lines on or off. A pending one that is missing is taken from known.
func (a *localeGen) edit(old files.Text, pending, known []string) (files.Text, error) {
	lines, prefix := old.Lines(), map[string]string{"absent": "# "}[a.state]
	var unknown []string
	for _, name := range a.names {
		defines := func(line string) bool { _, ok := definition(line, name); return ok }
		if !slices.ContainsFunc(lines, defines) && a.state == "present" && slices.Contains(pending, name) {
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
