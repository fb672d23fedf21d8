package packages

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type apk struct {
	names, repositories                 []string
	state, world                        string
	update, upgrade, available, noCache bool
}

func (a *apk) Declare(s *sdk.Spec) {
	s.Doc("Installs, upgrades and removes Alpine packages. A list of packages is one transaction. It is untried with a real apk.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, each with a constraint such as =1.2 if need be.")
	s.String(&a.state, "state", "What the packages should be.").Choices("present", "absent", "latest", "installed", "removed").Default("present")
	s.Bool(&a.update, "update_cache", "Refresh the package lists first.")
	s.Bool(&a.upgrade, "upgrade", "Upgrade everything.")
	s.Bool(&a.available, "available", "When upgrading, prefer what the repositories have, even if it is older.")
	s.Bool(&a.noCache, "no_cache", "Keep no lists or packages on the target.")
	s.Strings(&a.repositories, "repository", "Repositories to use in place of the system's.")
	s.String(&a.world, "world", "The file that lists the packages which were asked for.").Default("/etc/apk/world")
	s.OneOf("name", "update_cache", "upgrade")
	s.Returns("packages", "The packages that changed.")
}

func (a *apk) Run(h *sdk.Host, r *sdk.Result) error {
	names, err := tool.Names(a.names)
	if err != nil {
		return err
	}
	if a.upgrade && len(names) > 0 {
		return sdk.Errorf("parameters are mutually exclusive: name|upgrade")
	}
	output, err := tool.Output(h, "cannot list the Alpine packages", tool.Scratch(tool.Script(`apk info && printf '\f' && cat -- "$1"`, a.world)))
	if err != nil {
		return err
	}
	installed, world, _ := strings.Cut(output, "\f")
	if a.repositories, err = tool.Words(h, sdk.Quote(a.repositories...)); err != nil {
		return err
	}
	if a.update {
		if err := tool.Apply(h, nil, "could not update package db", a.command("update")); err != nil {
			return err
		}
	}
	command, certain := a.plan(names, strings.Fields(installed), strings.Fields(world))
	if command == nil {
		r.Changed = a.update && len(names) == 0
		r.Set("msg", "nothing to do")
		return nil
	}
	run := a.command(command...)
	if h.Check {
		run = tool.Scratch(a.command(append(command, "--simulate")...))
	}
	_, err = tool.Output(h, "apk "+command[0]+" failed", run)
	changed := changedPackages(run.Stdout)
	r.Changed = len(changed) > 0 || certain && err == nil
	r.Dict = abi.DictOf("packages", changed, "stdout", run.Stdout, "stderr", run.Stderr)
	if err == nil && command[0] == "del" && strings.Contains(run.Stdout, "not removed due to") {
		return sdk.Errorf("failed to remove package(s): %s", run.Stdout).Fix("remove the packages that need them too")
	}
	return err
}

func (a *apk) command(args ...string) *abi.Exec {
	argv := slices.Concat([]string{"apk"}, tool.Flag(a.noCache, "--no-cache"), tool.Flag(len(a.repositories) > 0, "--repositories-file", "/dev/null"))
	for _, repository := range a.repositories {
		argv = append(argv, "--repository", repository)
	}
	return tool.Command(append(argv, args...)...)
}

// plan returns apk's command, if any, and whether that is sure to change something:
// adding a package to the world does, even if it is installed.
func (a *apk) plan(names, installed, world []string) (command []string, certain bool) {
	if a.upgrade {
		return append([]string{"upgrade"}, tool.Flag(a.available, "--available")...), false
	}
	var present, missing []string
	for _, name := range names {
		bare := name[:strings.IndexAny(name+"=", "=<>~@")]
		present = append(present, tool.Flag(slices.Contains(installed, bare) || slices.Contains(world, name), bare)...)
		asked := slices.ContainsFunc(world, func(entry string) bool {
			return entry == name || name == bare && entry[:strings.IndexAny(entry+"=", "=<>~@")] == bare
		})
		missing = append(missing, tool.Flag(!asked, name)...)
	}
	switch removing := a.state == "absent" || a.state == "removed"; {
	case removing && len(present) > 0:
		return append([]string{"del", "--purge"}, present...), true
	case a.state == "latest" && len(names) > 0:
		return append([]string{"add", "--upgrade"}, names...), len(missing) > 0
	case !removing && len(missing) > 0:
		return append([]string{"add"}, missing...), true
	}
	return nil, false
}

// changedPackages reads lines such as "(1/2) Installing curl (8.9.0-r0)".
func changedPackages(output string) []string {
	names := []string{}
	for _, line := range tool.Lines(output) {
		if _, step, ok := strings.Cut(line, ") "); ok && line[0] == '(' {
			if words := strings.Fields(step); len(words) > 1 {
				names = append(names, words[1])
			}
		}
	}
	return names
}
