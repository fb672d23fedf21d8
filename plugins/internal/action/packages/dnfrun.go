package packages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// commands returns what dnf must run for a plan.
func (a *dnf) commands(p dnfPlan, everything bool) (commands [][]string) {
	fetching := slices.Concat(tool.Flag(a.erasing, "--allowerasing"), tool.Flag(a.security, "--security"), tool.Flag(a.bugfix, "--bugfix"),
		tool.Flag(a.downloadOnly, "--downloadonly"), tool.Flag(a.downloadOnly && a.downloadDir != "", "--setopt=destdir="+a.downloadDir))
	upgrade := "upgrade"
	if (a.security || a.bugfix) && !a.five { // up to the version with the fix, and no further
		upgrade = "upgrade-minimal"
	}
	if len(p.install) > 0 {
		commands = append(commands, slices.Concat([]string{"install"}, fetching, p.install))
	}
	if len(p.upgrade) > 0 || everything {
		commands = append(commands, slices.Concat([]string{upgrade}, fetching, p.upgrade))
	}
	if len(p.remove) > 0 {
		commands = append(commands, append([]string{"remove"}, p.remove...))
	}
	if a.autoremove {
		commands = append(commands, []string{"autoremove"})
	}
	return commands
}

// settings are the options of every command. They are given as settings, which every
// verb of both generations takes, and which pass over a repository that is unknown.
func (a *dnf) settings() []string {
	all := slices.Concat(a.options, tool.Flag(a.update, "--refresh"), tool.Flag(a.root != "/", "--installroot="+a.root),
		[]string{"--setopt=exit_on_lock=1", "--setopt=debuglevel=2", "--setopt=color=never", "--setopt=clean_requirements_on_remove=" + strconv.FormatBool(a.autoremove)})
	if a.five {
		return slices.Concat(all, tool.Flag(a.skipBroken, "--setopt=skip_broken=1", "--setopt=skip_unavailable=1"), tool.Flag(a.root != "/", "--use-host-config"))
	}
	return append(all, tool.Flag(a.skipBroken, "--setopt=strict=0")...)
}

// run runs a command that writes only to dnf's cache and logs.
func (a *dnf) run(h *sdk.Host, command []string, answer string) (*abi.Exec, error) {
	return a.whenUnlocked(h, command, answer, func(run *abi.Exec) error { return h.Do(tool.Scratch(run)) })
}

// apply runs a command that changes packages.
func (a *dnf) apply(h *sdk.Host, command []string) (*abi.Exec, error) {
	return a.whenUnlocked(h, command, "-y", func(run *abi.Exec) error { return h.Apply(nil, run) })
}

// whenUnlocked sends a command, and again each second for as long as another holds the lock.
func (a *dnf) whenUnlocked(h *sdk.Host, command []string, answer string, send func(*abi.Exec) error) (*abi.Exec, error) {
	command = slices.Concat([]string{a.program, answer}, a.settings(), command)
	for waited := 0; ; waited++ {
		run := tool.Script(`exec "$@" </dev/null`, command...)
		err := send(run)
		// dnf 4 has a status for a lock, and dnf 5 only a message.
		locked := run.Status == 200 || run.Status != 0 && strings.Contains(run.Stderr, "Failed to obtain rpm transaction lock")
		if err != nil || !locked || waited >= a.lockTimeout {
			return run, err
		}
		h.Sleep(time.Second)
	}
}

// rehearse has dnf show a transaction and decline it. It then declines the key of a
// repository's lists too, so that is taken into dnf's cache by a command that installs nothing.
func (a *dnf) rehearse(h *sdk.Host, command []string) (*abi.Exec, error) {
	run, err := a.run(h, command, "--assumeno")
	if said := run.Stdout + run.Stderr; err == nil && (strings.Contains(said, "Importing GPG key") || strings.Contains(said, "Importing OpenPGP key") || strings.Contains(said, "Importing PGP key")) {
		if run, err = a.run(h, []string{"makecache"}, "-y"); err != nil || run.Status != 0 {
			return run, err
		}
		run, err = a.run(h, command, "--assumeno")
	}
	if strings.Contains(run.Stdout, "Transaction Summary") {
		run.Status = 0
	}
	return run, err
}

// transact runs commands, and returns lines for the result about what came and went.
func (a *dnf) transact(h *sdk.Host, r *sdk.Result, commands [][]string, before []rpm) (lines []string, failure error) {
	var coming, going []rpm
	for _, command := range commands {
		var run *abi.Exec
		if h.Check { // dnf would make the folder for downloads
			run, failure = a.rehearse(h, slices.DeleteFunc(command, func(word string) bool { return strings.HasPrefix(word, "--setopt=destdir=") }))
		} else {
			run, failure = a.apply(h, command)
		}
		if failure != nil {
			return nil, failure
		}
		// A group that is only now installed cannot be upgraded in a rehearsal.
		if h.Check && len(coming) > 0 && strings.Contains(run.Stderr, "marked for upgrade") {
			continue
		}
		for _, line := range tool.Lines(run.Stdout + run.Stderr) {
			if spec, ok := strings.CutPrefix(line, "No match for argument: "); ok && command[0] == "install" {
				lines = append(lines, "No package "+spec+" available.")
			}
		}
		if failure = dnfFailure(r, run); failure != nil {
			r.Set("failures", append([]string{}, lines...))
			break
		}
		in, out := readTable(run.Stdout, before)
		coming, going = append(coming, in...), append(going, out...)
	}
	label := "Installed: "
	if a.downloadOnly {
		label = "Downloaded: "
	} else if !h.Check { // rpm knows what happened, even after a failure
		listing, err := tool.Output(h, "cannot list the RPM packages", tool.Scratch(tool.Command("rpm", "--root", a.root, "-qa", "--nodigest", "--nosignature", "--qf", rpmFormat)))
		if err != nil {
			return nil, cmp.Or(failure, err)
		}
		after := parseRPMs(listing)
		coming, going = without(after, before), without(before, after)
	}
	var changes []string
	for _, p := range coming {
		changes = append(changes, label+p.String())
	}
	for _, p := range going {
		changes = append(changes, "Removed: "+p.String())
	}
	slices.Sort(changes)
	changes = slices.Compact(changes)
	if r.Changed = len(changes) > 0; r.Changed && h.Diff {
		r.Set("diff", abi.DictOf("prepared", strings.Join(changes, "\n")))
	}
	return append(lines, changes...), failure
}

func without(all, others []rpm) []rpm {
	known := make(map[rpm]bool, len(others))
	for _, p := range others {
		known[p] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(p rpm) bool { return known[p] })
}

func dnfFailure(r *sdk.Result, run *abi.Exec) error {
	if run.Status != 0 {
		r.Set("rc", run.Status)
	}
	return tool.Failure("dnf failed", run)
}
