// Package apt holds the actions on Debian's packages, repositories and keys.
package apt

import (
	"slices"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[apt]("ansible.builtin.apt"),
	sdk.Action[repository]("ansible.builtin.apt_repository"),
	sdk.Action[deb822]("ansible.builtin.deb822_repository"),
	sdk.Action[key]("ansible.builtin.apt_key"),
	sdk.Action[debconf]("ansible.builtin.debconf"),
	sdk.Action[selections]("ansible.builtin.dpkg_selections"),
	sdk.Action[divert]("community.general.dpkg_divert"),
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
	forceAptGet                          bool
}

func (a *apt) Declare(s *sdk.Spec) {
	s.Doc("Installs, upgrades and removes Debian packages. A list of packages is one transaction.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, as name, name:arch, name=version or name>=version. Names and exact versions may have wildcards.").Aliases("package", "pkg")
	s.String(&a.state, "state", "What the packages should be. build-dep installs what building them needs; fixed repairs broken dependencies while it installs.").
		Choices("absent", "build-dep", "fixed", "latest", "present").Default("present")
	s.Path(&a.deb, "deb", "A .deb file on the target, several separated by commas, or the URL of one. dpkg installs it, after apt has installed what it depends on.")
	s.String(&a.upgrade, "upgrade", "Upgrade everything: safe and yes remove no package that is in the way, dist and full may.").Choices("dist", "full", "no", "safe", "yes")
	sdk.Opt(s.Bool, &a.update, "update_cache", "Refresh the package lists first.").Aliases("update-cache")
	s.Int(&a.validTime, "cache_valid_time", "Refresh the lists only if they are older than this many seconds. It implies update_cache.")
	a.declareRetries(s)
	s.Int(&a.lockTimeout, "lock_timeout", "Seconds to wait while another program holds apt's locks.").Default(60)
	s.String(&a.release, "default_release", "The release to prefer, as apt-get -t.").Aliases("default-release")
	sdk.Opt(s.Bool, &a.recommends, "install_recommends", "Whether recommended packages come too. By default the system decides.").Aliases("install-recommends")
	s.Bool(&a.purge, "purge", "Delete configuration files too, when removing.")
	s.Bool(&a.autoremove, "autoremove", "Remove the dependencies that nothing needs any more.")
	s.Bool(&a.autoclean, "autoclean", "Delete the downloaded files of packages that are no longer offered. It needs a task without packages.")
	s.Bool(&a.clean, "clean", "Delete all downloaded package files first.")
	s.Bool(&a.onlyUpgrade, "only_upgrade", "Leave out the packages that are not installed.")
	s.Bool(&a.failOnAutoremove, "fail_on_autoremove", "Fail rather than remove any package.")
	s.Bool(&a.force, "force", "Turn off apt's safeguards, as --force-yes does.")
	s.Bool(&a.unauthenticated, "allow_unauthenticated", "Accept packages whose signatures cannot be checked.").Aliases("allow-unauthenticated")
	s.Bool(&a.downgrade, "allow_downgrade", "Let an older version replace a newer one.").Aliases("allow-downgrade", "allow_downgrades", "allow-downgrades")
	s.Bool(&a.held, "allow_change_held_packages", "Let packages that are on hold change.")
	s.String(&a.dpkgOptions, "dpkg_options", "Options for dpkg, without their dashes, separated by commas.").Default("force-confdef,force-confold")
	sdk.Opt(s.Int, &a.policy, "policy_rc_d", "The status that policy-rc.d gives meanwhile. With 101, packages start no services.")
	s.Bool(&a.forceAptGet, "force_apt_get", "Upgrade with apt-get even if the target has aptitude.")
	s.Bool(new(bool), "auto_install_module_deps", "The action needs no library on the target, so neither value installs one.")
	s.Exclusive("deb", "name", "upgrade")
	s.Returns("cache_updated", "Whether the package lists changed.")
	s.Returns("cache_update_time", "When they last did, in seconds since 1970.")
	s.Returns("stdout", "What apt-get printed, if it ran.")
	s.Returns("stderr", "Its complaints.")
}

func (a *apt) Run(h *sdk.Host, r *sdk.Result) error {
	alone := len(a.names) == 0 && a.deb == "" && !a.upgrading()
	wishes, err := a.wishes()
	if err != nil {
		return err
	}
	if a.clean {
		if err := tool.Apply(h, nil, "apt-get clean failed", tool.Command("apt-get", "clean")); err != nil {
			return err
		}
	}
	if a.clean && alone {
		a.passOver(r, "clean", a.refreshing() || a.autoremove)
		r.Changed = true
		r.Set("msg", "")
		setOutput(r, "", "")
		return nil
	}
	system, err := observe(h)
	if err != nil {
		return err
	}
	updated, err := a.refresh(h, &system)
	if err != nil {
		return err
	}
	switch {
	case alone && a.refreshing(): // only here does a refresh count as a change
		a.passOver(r, "update_cache", a.autoclean || a.autoremove)
		r.Changed = updated
	case a.upgrading():
		err = a.transact(h, r, a.upgradeCommand(system.aptitude))
		r.Set("msg", r.At("stdout"))
		return err
	case a.deb != "":
		return a.installFiles(h, r, system)
	case len(wishes) == 0 && a.autoclean:
		a.passOver(r, "autoclean", a.autoremove)
		return a.transact(h, r, a.cleanupCommand("autoclean"))
	case len(wishes) == 0 && a.autoremove:
		return a.transact(h, r, a.cleanupCommand("autoremove"))
	case a.state == "absent":
		return a.remove(h, r, wishes, system)
	default:
		if len(wishes) == 0 && a.state == "fixed" {
			r.Warn("state fixed repairs nothing unless the task installs a package; run apt-get --fix-broken install with command")
		}
		err = a.install(h, r, wishes, system)
	}
	r.Set("cache_updated", updated)
	r.Set("cache_update_time", system.listsTime)
	return err
}

func (a *apt) upgrading() bool  { return a.upgrade != "" && a.upgrade != "no" }
func (a *apt) refreshing() bool { return a.update.Value || a.validTime != 0 }

// passOver warns that a task without packages does only one of the things it asks for.
func (a *apt) passOver(r *sdk.Result, done string, others bool) {
	if others {
		r.Warn("without packages, a task with %s does nothing else; give each of clean, update_cache, autoclean and autoremove its own task", done)
	}
}

// wishes reads the names. The name * with state latest becomes an upgrade, and with
// any other state means nothing.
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
	names = slices.DeleteFunc(names, func(name string) bool { return name == "*" })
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
	if !a.refreshing() || a.validTime > 0 && s.listsTime+a.validTime >= s.now {
		return false, nil
	}
	if h.Check { // it cannot tell, and says that they would
		return true, nil
	}
	before := s.listsTime
	var err error
	s.listsTime, err = a.updateLists(h)
	return s.listsTime != before, err
}

func (a *apt) install(h *sdk.Host, r *sdk.Result, wishes []wish, s system) error {
	if a.state == "build-dep" && len(wishes) > 0 {
		command := a.installCommand("build-dep")
		for _, w := range wishes {
			command = append(command, w.text)
		}
		return a.transact(h, r, command)
	}
	// Loading the lists takes apt most of a second, so what is installed gets the first word.
	var offered offers
	if slices.ContainsFunc(wishes, func(w wish) bool { return w.wantsNewest(a.state == "latest") || !s.satisfies(w) }) {
		var err error
		if wishes, offered, err = lookUp(h, wishes, a.release); err != nil {
			return err
		}
	}
	p, err := planInstall(wishes, s, offered, a.state == "latest", a.onlyUpgrade)
	if err != nil {
		return err
	}
	if len(p.install) > 0 {
		if err := a.transact(h, r, append(a.installCommand("install"), p.install...)); err != nil {
			return err
		}
	}
	return mark(h, "manual", p.keep)
}

// mark says whether packages are wanted for themselves, or only as dependencies.
func mark(h *sdk.Host, how string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return tool.Apply(h, nil, "apt-mark "+how+" failed", tool.Command(append([]string{"apt-mark", how}, names...)...))
}

func (a *apt) remove(h *sdk.Host, r *sdk.Result, wishes []wish, s system) error {
	names, unfinished := planRemoval(wishes, s, a.purge)
	for _, name := range unfinished {
		r.Warn("%s is only partly installed, and stays so; set purge to remove it", name)
	}
	if len(names) == 0 {
		return nil
	}
	return a.transact(h, r, slices.Concat(a.cleanupCommand("remove"), []string{"-q"},
		tool.Flag(a.autoremove, "--auto-remove"), tool.Flag(a.held, "--allow-change-held-packages"), names))
}
