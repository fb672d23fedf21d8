// Package apt holds the actions on Debian's packages, repositories and keys.
package apt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[apt]("ansible.builtin.apt"),
	sdk.Action[repository]("ansible.builtin.apt_repository"),
	sdk.Action[deb822]("ansible.builtin.deb822_repository"),
	sdk.Action[key]("ansible.builtin.apt_key"),
	sdk.Action[debconf]("ansible.builtin.debconf"),
	sdk.Action[selections]("ansible.builtin.dpkg_selections"),
}

type apt struct {
	updater
	names                                []string
	state, deb, upgrade                  string
	release, dpkgOptions                 string
	validTime                            int
	policy                               sdk.Optional[int]
	update, recommends                   sdk.Optional[bool]
	clean, autoclean, autoremove, purge  bool
	force, onlyUpgrade, failOnAutoremove bool
	unauthenticated, downgrade, held     bool
}

func (a *apt) Declare(s *sdk.Spec) {
	s.Doc("Installs, upgrades and removes Debian packages. A list of packages is one transaction. " +
		"It always uses apt-get, never aptitude. The state build-dep is untried.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, as name, name:arch, name=version or name>=version. Names and exact versions may have wildcards.").Aliases("package", "pkg")
	s.String(&a.state, "state", "What the packages should be. build-dep installs what building them needs; fixed repairs broken dependencies.").
		Choices("absent", "build-dep", "fixed", "latest", "present").Default("present")
	s.Path(&a.deb, "deb", "A .deb file on the target, several separated by commas, or the URL of one.")
	s.String(&a.upgrade, "upgrade", "Upgrade everything: safe and yes never remove a package, dist and full may.").Choices("dist", "full", "no", "safe", "yes")
	sdk.Opt(s.Bool, &a.update, "update_cache", "Refresh the package lists first.").Aliases("update-cache")
	s.Int(&a.validTime, "cache_valid_time", "Refresh the lists only if they are older than this many seconds. It implies update_cache.")
	a.declareRetries(s)
	s.Int(&a.lockTimeout, "lock_timeout", "Seconds to wait while another program holds apt's locks.").Default(60)
	s.String(&a.release, "default_release", "The release to prefer, as apt-get -t.").Aliases("default-release")
	sdk.Opt(s.Bool, &a.recommends, "install_recommends", "Whether recommended packages come too. By default the system decides.").Aliases("install-recommends")
	s.Bool(&a.purge, "purge", "Delete configuration files too, when removing.")
	s.Bool(&a.autoremove, "autoremove", "Remove the dependencies that nothing needs any more.")
	s.Bool(&a.autoclean, "autoclean", "Delete the downloaded files of packages that are no longer offered.")
	s.Bool(&a.clean, "clean", "Delete all downloaded package files first.")
	s.Bool(&a.onlyUpgrade, "only_upgrade", "Leave out the packages that are not installed.")
	s.Bool(&a.failOnAutoremove, "fail_on_autoremove", "Fail rather than remove any package.")
	s.Bool(&a.force, "force", "Turn off apt's safeguards, as --force-yes does.")
	s.Bool(&a.unauthenticated, "allow_unauthenticated", "Accept packages whose signatures cannot be checked.").Aliases("allow-unauthenticated")
	s.Bool(&a.downgrade, "allow_downgrade", "Let an older version replace a newer one.").Aliases("allow-downgrade", "allow_downgrades", "allow-downgrades")
	s.Bool(&a.held, "allow_change_held_packages", "Let packages that are on hold change.")
	s.String(&a.dpkgOptions, "dpkg_options", "Options for dpkg, without their dashes, separated by commas.").Default("force-confdef,force-confold")
	sdk.Opt(s.Int, &a.policy, "policy_rc_d", "The status that policy-rc.d gives meanwhile. With 101, packages start no services.")
	s.Bool(new(bool), "force_apt_get", "apt-get is used with either value.")
	s.Bool(new(bool), "auto_install_module_deps", "The action needs no library on the target, so neither value installs one.")
	s.Exclusive("deb", "name", "upgrade")
	s.Returns("cache_updated", "Whether the package lists changed.")
	s.Returns("cache_update_time", "When they last did, in seconds since 1970.")
	s.Returns("stdout", "What apt-get printed, if it ran.")
	s.Returns("stderr", "Its complaints.")
}

func (a *apt) Run(h *sdk.Host, r *sdk.Result) error {
	wishes, err := a.wishes()
	if err != nil {
		return err
	}
	system, err := observe(h)
	if err != nil {
		return err
	}
	if a.clean {
		if r.Changed = true; !h.Check {
			if _, err := tool.Output(h, "apt-get clean failed", tool.Command("apt-get", "clean")); err != nil {
				return err
			}
		}
	}
	updated, err := a.refresh(h, &system)
	if err != nil {
		return err
	}
	upgrading := a.upgrade != "" && a.upgrade != "no"
	if !upgrading && a.deb == "" && a.state != "absent" || len(wishes) == 0 && (a.update.Value || a.validTime > 0) {
		r.Set("cache_updated", updated)
		r.Set("cache_update_time", system.listsTime)
	}

	switch {
	case upgrading:
		err = a.transact(h, r, a.upgradeCommand())
		r.Set("msg", r.At("stdout"))
	case a.deb != "":
		err = a.installFiles(h, r, system)
	case len(wishes) > 0 && a.state == "absent":
		if names := planRemoval(wishes, system, a.purge); len(names) > 0 {
			err = a.transact(h, r, append(a.common("remove"), names...))
		}
	case len(wishes) > 0 || a.state == "fixed":
		err = a.install(h, r, wishes, system)
	case a.autoremove:
		err = a.transact(h, r, a.common("autoremove"))
	default: // only here does a refresh count as a change
		r.Changed = r.Changed || updated
	}
	if err == nil && a.autoclean {
		err = a.transact(h, r, a.common("autoclean"))
	}
	return err
}

// wishes reads the names. The name * with state latest becomes an upgrade.
func (a *apt) wishes() ([]wish, error) {
	names, err := tool.Names(a.names)
	if err != nil {
		return nil, err
	}
	if a.state == "latest" && slices.Contains(names, "*") {
		if len(names) > 1 {
			return nil, sdk.Errorf("unable to install additional packages when upgrading all installed packages").Fix("use two tasks")
		}
		a.upgrade = "yes"
		return nil, nil
	}
	wishes := make([]wish, len(names))
	for i, name := range names {
		if wishes[i], err = parseWish(name); err != nil {
			return nil, err
		}
	}
	return wishes, nil
}

// refresh updates the lists if they are due, and reports whether they changed.
func (a *apt) refresh(h *sdk.Host, s *system) (bool, error) {
	if !a.update.Value && a.validTime == 0 || a.validTime > 0 && s.listsTime+a.validTime >= s.now {
		return false, nil
	}
	if h.Check {
		return true, nil
	}
	before := s.listsTime
	var err error
	s.listsTime, err = a.updateLists(h)
	return s.listsTime != before, err
}

func (a *apt) install(h *sdk.Host, r *sdk.Result, wishes []wish, s system) error {
	if a.state == "build-dep" {
		command := a.common("build-dep")
		for _, w := range wishes {
			command = append(command, w.text)
		}
		return a.transact(h, r, command)
	}
	// Loading the lists takes apt most of a second, so what is installed gets the first word.
	var offered offers
	if a.state == "latest" || slices.ContainsFunc(wishes, func(w wish) bool { return !s.satisfies(w) }) {
		var err error
		if wishes, offered, err = lookUp(h, wishes, a.release); err != nil {
			return err
		}
	}
	p, err := planInstall(wishes, s, offered, a.state == "latest", a.onlyUpgrade)
	if err != nil {
		return err
	}
	if len(p.install) > 0 || a.state == "fixed" {
		if err := a.transact(h, r, append(a.common("install"), p.install...)); err != nil {
			return err
		}
	}
	if len(p.keep) > 0 && !h.Check {
		_, err = tool.Output(h, "apt-mark manual failed", tool.Command(append([]string{"apt-mark", "manual"}, p.keep...)...))
	}
	return err
}

func (a *apt) upgradeCommand() []string {
	if a.upgrade == "dist" || a.upgrade == "full" {
		return a.common("dist-upgrade")
	}
	return append(a.common("upgrade"), "--with-new-pkgs")
}

// common returns an apt-get command with the options that the task asks for.
func (a *apt) common(verb string) []string {
	command := []string{"apt-get", "-y", "-o", "DPkg::Lock::Timeout=" + strconv.Itoa(a.lockTimeout)}
	if verb == "autoclean" {
		return append(command, verb)
	}
	for option := range strings.SplitSeq(a.dpkgOptions, ",") {
		option = strings.TrimSpace(option)
		command = append(command, tool.Flag(option != "", "-o", "Dpkg::Options::=--"+option)...)
	}
	removing := verb == "remove" || verb == "autoremove"
	return slices.Concat(command,
		tool.Flag(a.force, "--force-yes"),
		tool.Flag(a.held, "--allow-change-held-packages"),
		tool.Flag(a.autoremove && verb != "build-dep", "--auto-remove"),
		tool.Flag(a.purge && (removing || a.autoremove), "--purge"),
		tool.Flag(a.failOnAutoremove && !removing, "--no-remove"),
		tool.Flag(a.unauthenticated, "--allow-unauthenticated"),
		tool.Flag(a.downgrade, "--allow-downgrades"),
		tool.Flag(a.onlyUpgrade && verb == "install", "--only-upgrade"),
		tool.Flag(a.state == "fixed", "--fix-broken"),
		tool.Flag(a.release != "", "-t", a.release),
		tool.Flag(a.recommends.Set, "-o", "APT::Install-Recommends="+yesNo(a.recommends.Value)),
		[]string{verb})
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// withPolicy runs a command under a policy-rc.d that exits with $1. The target puts
// the old one back, so that a lost connection does not leave ours.
const withPolicy = `policy=/usr/sbin/policy-rc.d
saved=$(mktemp -d "$policy.XXXXXX") || exit
if [ -e $policy ] || [ -L $policy ]; then mv $policy "$saved/old" || exit; fi
trap 'rm -f $policy; if [ -e "$saved/old" ] || [ -L "$saved/old" ]; then mv "$saved/old" $policy; fi; rmdir "$saved"' EXIT
trap 'exit 1' HUP INT TERM PIPE
printf '#!/bin/sh\nexit %d\n' "$1" >$policy && chmod 755 $policy && shift && "$@"`

// transact runs apt-get, or in check mode has it simulate, and reports what it did.
func (a *apt) transact(h *sdk.Host, r *sdk.Result, command []string) error {
	command = append(command, tool.Flag(h.Check, "--simulate")...)
	run := tool.Command(command...)
	if a.policy.Set && !h.Check {
		run = tool.Script(withPolicy, append([]string{strconv.Itoa(a.policy.Value)}, command...)...)
	}
	run.Env = []string{"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical"}
	if err := h.Do(run); err != nil {
		return err
	}
	r.Set("stdout", run.Stdout)
	r.Set("stderr", run.Stderr)
	if run.Status != 0 {
		r.Set("rc", run.Status)
		return tool.Failure("'"+strings.Join(command, " ")+"' failed", run)
	}
	changed, summary := readTransaction(run.Stdout)
	r.Changed = r.Changed || changed
	if changed && h.Diff {
		r.Set("diff", abi.DictOf("prepared", summary))
	}
	return nil
}

// readTransaction finds in apt-get's output whether it did anything, and the lines
// that say what.
func readTransaction(output string) (changed bool, summary string) {
	var said []string
	counted := false
	for _, line := range tool.Lines(output) {
		switch {
		case strings.HasPrefix(line, "Del "):
			changed, said = true, append(said, line)
		case strings.HasSuffix(line, " not fully installed or removed."):
			changed = true
		case counted:
		case strings.HasPrefix(line, "Reading state information"):
			said = nil
		default:
			said = append(said, line)
			if counted = strings.Contains(line, " upgraded, ") && strings.Contains(line, " newly installed, "); counted {
				changed = !strings.HasPrefix(line, "0 upgraded, 0 newly installed, 0 to remove")
			}
		}
	}
	return changed, strings.Join(said, "\n")
}
