package packages

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/action/apt"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type packageFacts struct {
	managers []string
	strategy string
}

func (a *packageFacts) Declare(s *sdk.Spec) {
	s.Doc("Sets the fact packages to what is installed. The manager apk is untried.")
	s.CheckMode()
	s.Strings(&a.managers, "manager", "The managers to ask, in order: auto, apk, apt, pacman or rpm. dnf, dnf5, yum and zypper mean rpm.").Default([]string{"auto"})
	s.String(&a.strategy, "strategy", "Whether to stop at the first manager that has packages, or ask all.").Choices("first", "all").Default("first")
	s.Returns("ansible_facts", "Under packages, for each name a list of what is installed under it.")
}

// A lister is a script that makes a manager list its packages, and the reader of its output.
type lister struct {
	script string
	read   func(output string) []abi.Dict
}

// listerOf returns no script for a manager that Ansible knows and drover does not.
func listerOf(name string) (manager string, l lister, known bool) {
	switch name {
	case "apt":
		return name, lister{apt.ListPackages, apt.Packages}, true
	case "rpm", "dnf", "dnf5", "yum", "zypper":
		return "rpm", lister{`rpm -qa --qf '%{NAME}\t%{VERSION}\t%{RELEASE}\t%{EPOCH}\t%{ARCH}\n'`, rpmFacts}, true
	case "apk":
		return name, lister{"apk info -v", apkFacts}, true
	case "pacman":
		return name, lister{"pacman -Qi", pacmanFacts}, true
	}
	return name, lister{}, slices.Contains([]string{"pkg", "pkg5", "pkgng", "pkg_info", "openbsd_pkg", "portage"}, name)
}

func (a *packageFacts) Run(h *sdk.Host, r *sdk.Result) error {
	asked := strings.Fields(strings.ToLower(strings.Join(a.managers, " ")))
	names := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return name == "auto" })
	names = append(names, tool.Flag(len(names) < len(asked), "apk", "apt", "pacman", "rpm")...)
	for _, name := range names {
		if _, _, known := listerOf(name); !known {
			return sdk.Errorf("Unsupported package managers requested: %s", name).Fix("use auto, apk, apt, pacman or rpm")
		}
	}
	packages, places, done := abi.Dict{}, map[string]int{}, map[string]bool{}
	for _, name := range names {
		manager, l, _ := listerOf(name)
		if done[manager] || len(packages) > 0 && a.strategy == "first" {
			continue
		}
		done[manager] = true
		if l.script == "" {
			r.Warn("drover cannot list the packages of %s", name)
			continue
		}
		list := tool.Scratch(tool.Script(l.script))
		output, err := tool.Output(h, "Unable to list packages", list)
		switch {
		case list.Err != nil:
			return err
		case list.Status == 127 && slices.Contains(asked, name):
			r.Warn("Requested package manager %s was not usable by this module: the target lacks it", manager)
		case list.Status != 127 && err != nil:
			// Another manager may still answer, but a part of a list would pass for the whole.
			r.Warn("Failed to retrieve packages with %s: %v", manager, err)
			continue
		}
		for _, details := range l.read(output) {
			name, _ := details.At("name").(string)
			if _, ok := places[name]; !ok {
				places[name], packages = len(packages), append(packages, abi.Pair{Key: name})
			}
			details.Set("source", manager)
			versions, _ := packages[places[name]].Value.([]abi.Dict)
			versions = append(versions, details)
			packages[places[name]].Value = versions
		}
	}
	if len(packages) == 0 {
		return sdk.Errorf("Could not detect a supported package manager from the following list: %v", names)
	}
	r.Fact("packages", packages)
	return nil
}

func rpmFacts(output string) (all []abi.Dict) {
	for _, line := range tool.Lines(strings.ReplaceAll(output, "(none)", "None")) {
		if f := strings.Split(line, "\t"); len(f) == 5 {
			all = append(all, abi.DictOf("name", f[0], "version", f[1], "release", f[2], "epoch", f[3], "arch", f[4]))
		}
	}
	return all
}

func apkFacts(output string) (all []abi.Dict) {
	for _, line := range tool.Lines(output) {
		if parts := strings.Split(line, "-"); len(parts) > 2 && !strings.Contains(line, " ") {
			n := len(parts) - 2
			all = append(all, abi.DictOf("name", strings.Join(parts[:n], "-"), "version", parts[n], "release", parts[n+1]))
		}
	}
	return all
}

func pacmanFacts(output string) (all []abi.Dict) {
	for stanza := range strings.SplitSeq(strings.ReplaceAll(output, "\n ", " "), "\n\n") {
		fields := map[string]string{}
		for _, line := range tool.Lines(stanza) {
			name, value, _ := strings.Cut(line, " : ")
			fields[strings.TrimSpace(name)] = value
		}
		details := abi.DictOf("name", fields["Name"], "version", fields["Version"], "arch", fields["Architecture"], "provides", nil)
		if provided := strings.Fields(fields["Provides"]); fields["Provides"] != "None" {
			for i := range provided {
				provided[i], _, _ = strings.Cut(provided[i], "=")
			}
			details.Set("provides", provided)
		}
		if fields["Name"] != "" {
			all = append(all, details)
		}
	}
	return all
}
