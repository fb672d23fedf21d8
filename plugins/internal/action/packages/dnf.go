package packages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
)

type dnf struct {
	names                                       []string
	state, root, downloadDir                    string
	options                                     []string // for every command
	lockTimeout                                 int
	autoremove, update, updateOnly              bool
	downgrade, downloadOnly, erasing            bool
	security, bugfix, skipBroken, validateCerts bool
	list, backend                               string

	program string // the target's dnf
	five    bool   // it is dnf 5
}

func (a *dnf) Declare(s *sdk.Spec) {
	s.Doc("Installs, upgrades and removes RPM packages. " +
		"It has been tried with Debian's build of dnf 4, and is untried on the RHEL family and Fedora, and with dnf 5 and yum.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, as name, name-version, 'name >= version', @group, or an RPM's path or URL. With latest, * is everything.").Aliases("pkg")
	s.String(&a.state, "state", "What the packages should be. The default is present, or with autoremove absent.").
		Choices("absent", "present", "installed", "removed", "latest")
	s.Bool(&a.autoremove, "autoremove", "Remove the dependencies that nothing needs any more.")
	s.Bool(&a.update, "update_cache", "Refresh the package lists first.").Aliases("expire-cache")
	s.Bool(&a.updateOnly, "update_only", "Upgrade the packages that are installed, and leave out the others.")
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
		{"disablerepo", "--setopt=%s.enabled=0", "Repositories to leave out this time."},
		{"enablerepo", "--setopt=%s.enabled=1", "Repositories to use this time."},
		{"disable_plugin", "--disableplugin=%s", "Plugins to leave out this time."},
		{"enable_plugin", "--enableplugin=%s", "Plugins to use this time."},
		{"exclude", "--exclude=%s", "Packages to leave alone."},
	} {
		var values []string
		s.Strings(&values, o[0], o[2])
		for v := range strings.SplitSeq(strings.Join(values, ","), ",") {
			v = strings.TrimSpace(v)
			a.options = append(a.options, tool.Flag(v != "", strings.Replace(o[1], "%s", v, 1))...)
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
	for _, o := range []struct {
		name, on, off string
		fallback      any // these defaults override dnf.conf
		doc           string
	}{
		{"best", "--setopt=best=1", "--setopt=best=0", nil, "Fail rather than settle for an older version."},
		{"nobest", "--setopt=best=0", "--setopt=best=1", nil, "The opposite of best."},
		{"cacheonly", "--cacheonly", "", false, "Use only what has been downloaded."},
		{"disable_gpg_check", "--nogpgcheck", "--setopt=gpgcheck=1 --setopt=localpkg_gpgcheck=1", false, "Accept packages whose signatures cannot be checked."},
		{"install_weak_deps", "--setopt=install_weak_deps=1", "--setopt=install_weak_deps=0", true, "Whether recommended packages come too."},
		{"sslverify", "--setopt=sslverify=1", "--setopt=sslverify=0", true, "Check the repositories' certificates."},
	} {
		var on sdk.Optional[bool]
		if arg := sdk.Opt(s.Bool, &on, o.name, o.doc); o.fallback != nil {
			arg.Default(o.fallback)
		}
		a.options = slices.Concat(a.options, tool.Flag(on.Value, strings.Fields(o.on)...), tool.Flag(on.Set && !on.Value, strings.Fields(o.off)...))
	}
	s.Bool(&a.validateCerts, "validate_certs", "Check the certificate of an RPM's URL.").Default(true)
	s.String(&a.backend, "use_backend", "Which generation to prefer, if the target has both.").Choices("auto", "dnf", "dnf4", "dnf5", "yum", "yum4").Aliases("use")
	s.String(&a.list, "list", "Change nothing, and report in results: installed, available, updates, repos, or the packages of a name.")
	s.Bool(new(bool), "auto_install_module_deps", "The action needs no library on the target, so neither value installs one.")
	s.Exclusive("name", "list")
	s.Exclusive("best", "nobest")
	s.Returns("results", "A line for each package that was installed or removed.")
	s.Returns("rc", "The status of dnf.")
}

// surveyRPMs prints dnf's path and real path, the installed packages, and what they provide of
// the names. It takes the programs to look for, the root, rpm's format and the names.
const surveyRPMs = `for dnf in $1; do dnf=$(command -v $dnf) && break; done
[ -n "$dnf" ] || { echo 'the target has no dnf' >&2; exit 127; }
root=$2 format=$3; shift 3
echo "$dnf"; readlink -f "$dnf"; printf '\f'
query() { rpm --root "$root" --nodigest --nosignature "$@"; }
# A new root has no database, and rpm would make one.
[ "$root" = / ] || [ -d "$root$(rpm -E '%_dbpath')" ] || exit 0
query -qa --qf "$format" || exit
printf '\f'
[ $# = 0 ] || query -q --provides --whatprovides -- "$@" 2>/dev/null
for name; do case $name in /*) ! query -q --whatprovides -- "$name" >/dev/null 2>&1 || echo "$name"; esac; done`

func (a *dnf) Run(h *sdk.Host, r *sdk.Result) error {
	r.Set("results", []string{})
	specs, err := a.specs()
	if err != nil {
		return err
	}
	s, err := a.observe(h, specs)
	switch {
	case err != nil:
		return err
	case a.list != "":
		return a.report(h, r)
	case a.update:
		run, err := a.run(h, []string{"makecache"}, "-y")
		if err = cmp.Or(err, dnfFailure(r, run)); err != nil {
			return err
		}
		if a.update = false; len(specs) == 0 {
			r.Set("rc", 0)
			r.Set("msg", "Cache updated")
			return nil
		}
	}
	if !slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "://") }) {
		return a.converge(h, r, specs, s)
	}
	return files.WithScratch(h, "", func(folder string) error {
		for i, spec := range specs {
			if !strings.Contains(spec, "://") {
				continue
			}
			specs[i] = folder + "/" + strconv.Itoa(i) + ".rpm"
			response, err := web.Request{URL: spec, Output: specs[i], Insecure: !a.validateCerts, Timeout: 60}.Do(h)
			if err != nil {
				return err
			} else if response.Status != 200 {
				return sdk.Errorf("Failed to download %s: %s", files.Base(spec), response.Message)
			}
		}
		return a.converge(h, r, specs, s)
	})
}

// specs returns the names, and settles the state as present, latest or absent.
func (a *dnf) specs() ([]string, error) {
	if a.state == "removed" || a.state == "" && a.autoremove {
		a.state = "absent"
	}
	if a.autoremove && a.state != "absent" {
		return nil, sdk.Errorf("Autoremove should be used alone or with state=absent")
	}
	specs, err := tool.Names(a.names)
	for _, spec := range specs {
		switch {
		case isRPMFile(spec) && a.state == "absent":
			return nil, sdk.Errorf("Cannot remove paths").Fix("give the package's name")
		case strings.Contains(spec, " ") && !strings.ContainsAny(spec, "@<=>"):
			return nil, sdk.Errorf("%q is not one package", spec).Fix("separate the names with commas, or give a list")
		}
	}
	return specs, err
}

func (a *dnf) observe(h *sdk.Host, specs []string) (rpmSystem, error) {
	programs := map[string]string{"dnf5": "dnf5", "dnf4": "dnf4 dnf-3", "yum4": "dnf4 dnf-3"}[a.backend] + " dnf dnf5 yum"
	args := []string{programs, a.root, rpmFormat}
	for _, spec := range specs {
		name, _, _ := cutRelation(spec)
		args = append(args, tool.Flag(!isRPMFile(spec), name)...)
	}
	output, err := tool.Output(h, "cannot list the RPM packages", tool.Scratch(tool.Script(surveyRPMs, args...)))
	parts := append(strings.Split(output, "\f"), "", "")
	a.program, _, _ = strings.Cut(parts[0], "\n")
	a.five = strings.HasSuffix(parts[0], "dnf5\n")
	return rpmSystem{installed: parseRPMs(parts[1]), provided: tool.Lines(parts[2]), files: map[string]rpm{}}, err
}

// converge asks what rpm's database could not tell, and then makes the changes.
func (a *dnf) converge(h *sdk.Host, r *sdk.Result, specs []string, s rpmSystem) (err error) {
	everything := a.state == "latest" && slices.Equal(specs, []string{"*"})
	if everything {
		specs = nil
	}
	var doubtful []string
	for _, spec := range specs {
		if doubtful = append(doubtful, tool.Flag(s.doubtful(spec), spec)...); isRPMFile(spec) {
			header, err := tool.Output(h, "cannot read "+spec, tool.Scratch(tool.Command("rpm", "-qp", "--nosignature", "--nomanifest", "--qf", rpmFormat, "--", spec)))
			if err != nil {
				return err
			}
			s.files[spec] = append(parseRPMs(header), rpm{})[0]
		}
	}
	if len(doubtful) > 0 {
		if s.available, err = a.query(h, r, doubtful...); err != nil {
			return err
		}
	}
	p := a.plan(specs, s)
	var lines []string
	if commands := a.commands(p, everything); len(commands) > 0 {
		if lines, err = a.transact(h, r, commands, s.installed); err != nil {
			return err
		}
	}
	r.Set("rc", 0)
	r.Set("results", append(append([]string{}, p.remarks...), lines...))
	switch {
	case !r.Changed:
		r.Set("msg", "Nothing to do")
	case h.Check:
		r.Set("msg", "Check mode: No changes made, but would have if not in check mode")
	default:
		r.Set("msg", "")
	}
	return nil
}
