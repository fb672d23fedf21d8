package packages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type dnf struct {
	names                            []string
	state, root, downloadDir         string
	options                          []string // for every command
	lockTimeout                      int
	autoremove, update, updateOnly   bool
	downgrade, downloadOnly, erasing bool
	security, bugfix, skipBroken     bool
}

func (a *dnf) Declare(s *sdk.Spec) {
	s.Doc("Installs, upgrades and removes RPM packages. A list of packages is one transaction. " +
		"It has been tried with Debian's build of dnf 4, and is untried on the RHEL family and Fedora, and with dnf 5 and yum.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, as name, name-version, 'name >= version', @group, or an RPM's path or URL. With latest, * is everything.").Aliases("pkg")
	s.String(&a.state, "state", "What the packages should be. The default is present, or with autoremove absent.").
		Choices("absent", "present", "installed", "removed", "latest")
	s.Bool(&a.autoremove, "autoremove", "Remove the dependencies that nothing needs any more.")
	s.Bool(&a.update, "update_cache", "Refresh the package lists first.").Aliases("expire-cache")
	s.Bool(&a.updateOnly, "update_only", "With latest, leave out the packages that are not installed.")
	s.Bool(&a.downgrade, "allow_downgrade", "Let an older version replace a newer one.")
	s.Bool(&a.erasing, "allowerasing", "Remove packages that are in the way.")
	s.Bool(&a.skipBroken, "skip_broken", "Leave out the packages that cannot be installed.")
	s.Bool(&a.security, "security", "With latest, take only security updates.")
	s.Bool(&a.bugfix, "bugfix", "With latest, take only bug fixes.")
	s.Bool(&a.downloadOnly, "download_only", "Download the packages, and install nothing.")
	s.String(&a.downloadDir, "download_dir", "Where download_only puts them.")
	s.String(&a.root, "installroot", "The root of the system to change.").Default("/")
	s.Int(&a.lockTimeout, "lock_timeout", "Seconds to wait while another dnf is at work.").Default(30)
	for _, o := range [][3]string{
		{"disablerepo", "--disablerepo=", "Repositories to leave out this time."},
		{"enablerepo", "--enablerepo=", "Repositories to use this time."},
		{"disable_plugin", "--disableplugin=", "Plugins to leave out this time."},
		{"enable_plugin", "--enableplugin=", "Plugins to use this time."},
		{"exclude", "--exclude=", "Packages to leave alone."},
	} {
		var values []string
		s.Strings(&values, o[0], o[2])
		for _, v := range values {
			a.options = append(a.options, tool.Flag(v != "", o[1]+v)...)
		}
	}
	for _, o := range [][3]string{
		{"conf_file", "--config=", "Another configuration file on the target."},
		{"disable_excludes", "--setopt=disable_excludes=", "Whose configured exclusions to ignore: all, main, or a repository's."},
		{"releasever", "--releasever=", "The release to install from."},
	} {
		var v string
		s.String(&v, o[0], o[2])
		a.options = append(a.options, tool.Flag(v != "", o[1]+v)...)
	}
	for _, o := range [][4]string{ // the argument, its options for true and for false, and its doc
		{"best", "--setopt=best=1", "--setopt=best=0", "Fail rather than settle for an older version."},
		{"nobest", "--setopt=best=0", "--setopt=best=1", "The opposite of best."},
		{"cacheonly", "--cacheonly", "", "Use only what has been downloaded."},
		{"disable_gpg_check", "--nogpgcheck", "--setopt=localpkg_gpgcheck=1", "Accept packages whose signatures cannot be checked."},
		{"install_weak_deps", "--setopt=install_weak_deps=1", "--setopt=install_weak_deps=0", "Whether recommended packages come too."},
		{"sslverify", "", "--setopt=sslverify=0", "Check the repositories' certificates."},
		{"validate_certs", "", "--setopt=sslverify=0", "Check the certificate of an RPM's URL. Turning it off does so for repositories too."},
	} {
		var on sdk.Optional[bool]
		arg := sdk.Opt(s.Bool, &on, o[0], o[3])
		if o[0] == "disable_gpg_check" {
			arg.Default(false)
		}
		option := map[bool]string{true: o[1], false: o[2]}[on.Value]
		a.options = append(a.options, tool.Flag(on.Set && option != "", option)...)
	}
	s.String(new(string), "use_backend", "Every value means the target's own dnf, or else its yum.").Choices("auto", "dnf", "dnf4", "dnf5", "yum", "yum4")
	s.Refuse("use package_facts, or run dnf list with command", "list")
	s.Exclusive("best", "nobest")
	s.Returns("results", "A line for each package that was installed or removed.")
	s.Returns("rc", "The status of dnf.")
}

// surveyRPMs prints, for each name after the root, whether an installed package answers to it.
const surveyRPMs = `command -v rpm >/dev/null || { echo 'rpm is not installed' >&2; exit 127; }
root=$1; shift
for name; do
	case $name in
	*.rpm) name=$(rpm -qp --nosignature --qf '%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}' -- "$name" 2>/dev/null);;
	esac
	if [ -n "$name" ] && { rpm --root "$root" -q -- "$name" || rpm --root "$root" -q --whatprovides -- "$name"; } >/dev/null 2>&1
	then echo yes; else echo no; fi
done`

func (a *dnf) Run(h *sdk.Host, r *sdk.Result) error {
	names, err := tool.Names(a.names)
	if err != nil {
		return err
	}
	output, err := tool.Output(h, "cannot list the RPM packages", tool.Script(surveyRPMs, append([]string{a.root}, names...)...))
	if err != nil {
		return err
	}
	installed := map[string]bool{}
	for i, answer := range tool.Lines(output) {
		installed[names[min(i, len(names)-1)]] = answer == "yes"
	}
	commands := a.plan(names, installed)
	results := []string{}
	for _, command := range commands {
		done, err := a.transact(h, r, command)
		if err != nil {
			return err
		}
		results = append(results, done...)
	}
	r.Set("rc", 0)
	r.Set("results", results)
	r.Set("msg", map[bool]string{false: "Nothing to do"}[r.Changed])
	return nil
}

// plan returns dnf's commands. What rpm cannot answer for, such as a group, a
// pattern or a comparison, is left for dnf to decide.
func (a *dnf) plan(names []string, installed map[string]bool) (commands [][]string) {
	add := func(verb []string, keep func(name string) bool) {
		if chosen := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) }); len(chosen) > 0 {
			commands = append(commands, append(verb, chosen...))
		}
	}
	vague := func(name string) bool { return glob.Is(name) || strings.ContainsAny(name, "@<=>") }
	fetching := slices.Concat(tool.Flag(a.update, "--refresh"), tool.Flag(a.erasing, "--allowerasing"), tool.Flag(a.skipBroken, "--skip-broken"),
		tool.Flag(a.downloadOnly, "--downloadonly"), tool.Flag(a.downloadOnly && a.downloadDir != "", "--destdir="+a.downloadDir))
	install := append([]string{"install"}, fetching...)
	upgrade := slices.Concat([]string{"upgrade"}, fetching, tool.Flag(a.security, "--security"), tool.Flag(a.bugfix, "--bugfix"))

	switch state := cmp.Or(a.state, map[bool]string{true: "absent"}[a.autoremove]); {
	case state == "absent" || state == "removed":
		remove := []string{"remove", "--setopt=clean_requirements_on_remove=" + strconv.FormatBool(a.autoremove)}
		add(remove, func(name string) bool { return installed[name] || vague(name) })
	case state == "latest" && slices.Equal(names, []string{"*"}):
		commands = append(commands, upgrade)
	case state == "latest":
		add(install, func(name string) bool { return !installed[name] && !a.updateOnly })
		add(upgrade, func(name string) bool { return installed[name] || vague(name) })
	default:
		add(install, func(name string) bool { return !installed[name] })
	}
	if a.update && len(commands) == 0 {
		commands = append(commands, []string{"makecache", "--refresh"})
	}
	if a.autoremove {
		commands = append(commands, []string{"autoremove"})
	}
	return commands
}

const runDNF = `for dnf in dnf yum; do command -v $dnf >/dev/null && break; done; exec $dnf "$@" </dev/null`

// transact runs one command, and returns a line for each package that came or went.
func (a *dnf) transact(h *sdk.Host, r *sdk.Result, command []string) ([]string, error) {
	// A look comes first in check mode, and where dnf would downgrade without asking.
	if h.Check || command[0] == "install" && !a.downgrade {
		look, err := a.run(h, command, "--assumeno")
		if err != nil {
			return nil, err
		}
		switch rest := withoutDowngrades(command, look.Stdout); {
		case !strings.Contains(look.Stdout, "Transaction Summary") || strings.Contains(look.Stdout, "Nothing to do"):
			return nil, dnfFailure(r, look)
		case !a.downgrade && len(rest) < len(command):
			if len(rest) == 1 || strings.HasPrefix(rest[len(rest)-1], "--") {
				return nil, nil // no name is left
			}
			return a.transact(h, r, rest)
		case h.Check:
			r.Changed = true
			a.diff(h, r, look.Stdout)
			return nil, nil
		}
	}
	list := func() (string, error) {
		return tool.Output(h, "cannot list the RPM packages", tool.Command("rpm", "--root", a.root, "-qa"))
	}
	before, err := list()
	if err != nil {
		return nil, err
	}
	run, err := a.run(h, command, "-y")
	if err != nil {
		return nil, err
	}
	after, err := list()
	results := append(missingFrom(before, after, "Installed: "), missingFrom(after, before, "Removed: ")...)
	r.Changed = r.Changed || len(results) > 0 || a.downloadOnly && strings.Contains(run.Stdout, "Transaction Summary")
	a.diff(h, r, strings.Join(results, "\n"))
	return results, cmp.Or(dnfFailure(r, run), err)
}

// withoutDowngrades drops from a command the packages that dnf's table shows it
// would downgrade: without allow_downgrade, a newer version counts as present.
func withoutDowngrades(command []string, table string) []string {
	command = slices.Clone(command)
	_, rows, _ := strings.Cut(table, "\nDowngrading:\n")
	for _, row := range tool.Lines(rows) {
		words := strings.Fields(row)
		if row[0] != ' ' || len(words) == 0 {
			break
		}
		command = slices.DeleteFunc(command, func(spec string) bool {
			version, named := strings.CutPrefix(files.Base(spec), words[0])
			return named && len(version) > 1 && (strings.ContainsAny(version[:1], " <=") || version[0] == '-' && '0' <= version[1] && version[1] <= '9')
		})
	}
	return command
}

func (a *dnf) diff(h *sdk.Host, r *sdk.Result, text string) {
	if h.Diff && text != "" {
		diffs, _ := r.At("diff").([]abi.Dict)
		r.Set("diff", append(diffs, abi.DictOf("prepared", text)))
	}
}

// run runs dnf, and again each second for as long as another holds the lock.
func (a *dnf) run(h *sdk.Host, command []string, answer string) (*abi.Exec, error) {
	const lockedOut = 200
	command = slices.Concat(command, a.options, tool.Flag(a.root != "/", "--installroot="+a.root), []string{"--setopt=exit_on_lock=1", answer})
	for waited := 0; ; waited++ {
		run := tool.Script(runDNF, command...)
		if err := h.Do(run); err != nil || run.Status != lockedOut || waited >= a.lockTimeout {
			return run, err
		}
		h.Sleep(time.Second)
	}
}

func dnfFailure(r *sdk.Result, run *abi.Exec) error {
	if run.Status != 0 {
		r.Set("rc", run.Status)
	}
	return tool.Failure("dnf failed", run)
}

// missingFrom returns the lines of b that a lacks, sorted, each after a label.
func missingFrom(a, b, label string) (missing []string) {
	known := map[string]bool{}
	for _, line := range tool.Lines(a) {
		known[line] = true
	}
	for _, line := range tool.Lines(b) {
		missing = append(missing, tool.Flag(!known[line], label+line)...)
	}
	slices.Sort(missing)
	return missing
}
