package apt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Each verb takes only the options that Ansible gives it: purge, for one, must not
// reach the packages that an installation pushes out.

func (a *apt) dpkgFlags() (flags []string) {
	for option := range strings.SplitSeq(a.dpkgOptions, ",") {
		option = strings.TrimSpace(option)
		flags = append(flags, tool.Flag(option != "", "--"+option)...)
	}
	return flags
}

func (a *apt) command(program, verb string) []string {
	command := []string{program, "-y", "-o", "DPkg::Lock::Timeout=" + strconv.Itoa(a.lockTimeout)}
	for _, flag := range a.dpkgFlags() {
		command = append(command, "-o", "Dpkg::Options::="+flag)
	}
	return append(command, verb)
}

func (a *apt) cleanupCommand(verb string) []string {
	return slices.Concat(a.command("apt-get", verb), tool.Flag(a.force, "--force-yes"), tool.Flag(a.purge, "--purge"))
}

// fetchCommand has the options that installing and upgrading share.
func (a *apt) fetchCommand(verb string) []string {
	return slices.Concat(a.command("apt-get", verb),
		tool.Flag(a.force, "--force-yes"),
		tool.Flag(a.autoremove && verb != "build-dep", "--auto-remove"),
		tool.Flag(a.failOnAutoremove, "--no-remove"),
		tool.Flag(a.unauthenticated, "--allow-unauthenticated"),
		tool.Flag(a.downgrade, "--allow-downgrades"),
		tool.Flag(a.release != "", "-t", a.release))
}

func (a *apt) installCommand(verb string) []string {
	return slices.Concat(a.fetchCommand(verb),
		tool.Flag(a.held, "--allow-change-held-packages"),
		tool.Flag(a.onlyUpgrade, "--only-upgrade"),
		tool.Flag(a.state == "fixed", "--fix-broken"),
		tool.Flag(a.recommends.Set, "-o", "APT::Install-Recommends="+yesNo(a.recommends.Value)))
}

// upgradeCommand keeps to apt-get for fail_on_autoremove, which aptitude cannot honour.
func (a *apt) upgradeCommand(aptitude bool) []string {
	switch {
	case aptitude && !a.forceAptGet && !a.failOnAutoremove && a.upgrade != "dist":
		verb := "safe-upgrade"
		if a.upgrade == "full" {
			verb = "full-upgrade"
		}
		return slices.Concat(a.command("aptitude", verb), tool.Flag(a.force || a.unauthenticated, "--allow-untrusted"), tool.Flag(a.release != "", "-t", a.release))
	case a.upgrade == "dist" || a.upgrade == "full":
		return a.fetchCommand("dist-upgrade")
	}
	return append(a.fetchCommand("upgrade"), "--with-new-pkgs")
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

// run runs apt-get, aptitude or dpkg, or in check mode has it simulate, and adds its
// output to r's.
func (a *apt) run(h *sdk.Host, r *sdk.Result, command []string) (*abi.Exec, error) {
	run := tool.Command(command...)
	if h.Check {
		command = slices.Insert(command, 1, "--simulate")
		run = tool.Scratch(tool.Command(command...))
	} else if a.policy.Set {
		run = tool.Script(withPolicy, append([]string{strconv.Itoa(a.policy.Value)}, command...)...)
	}
	run.Env = []string{"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical"}
	if err := h.Do(run); err != nil {
		return run, err
	}
	setOutput(r, run.Stdout, run.Stderr)
	return run, tool.Failure("'"+strings.Join(command, " ")+"' failed", run)
}

func setOutput(r *sdk.Result, stdout, stderr string) {
	out, _ := r.At("stdout").(string)
	complaints, _ := r.At("stderr").(string)
	r.Set("stdout", out+stdout)
	r.Set("stderr", complaints+stderr)
}

// transact runs apt-get or aptitude, and reports what it did.
func (a *apt) transact(h *sdk.Host, r *sdk.Result, command []string) error {
	run, err := a.run(h, r, command)
	if err != nil {
		r.Set("rc", run.Status)
		return err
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
				changed = !strings.HasPrefix(strings.Replace(line, " packages", "", 1), "0 upgraded, 0 newly installed, 0 to remove")
			}
		}
	}
	return changed, strings.Join(said, "\n")
}
