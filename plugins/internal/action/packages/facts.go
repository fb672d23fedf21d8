package packages

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type packageFacts struct {
	managers []string
	strategy string
}

func (a *packageFacts) Declare(s *sdk.Spec) {
	s.Doc("Sets the fact packages to what is installed. Debian's packages lack Ansible's key origin, and pacman's have only name and version. " +
		"apk and pacman are untried.")
	s.CheckMode()
	s.Strings(&a.managers, "manager", "The managers to ask, in order. dnf, dnf5, yum and zypper mean rpm.").
		Choices("auto", "apt", "rpm", "dnf", "dnf5", "yum", "zypper", "apk", "pacman").Default([]string{"auto"})
	s.String(&a.strategy, "strategy", "Whether to stop at the first manager that has packages, or ask all.").Choices("first", "all").Default("first")
	s.Returns("ansible_facts", "Under packages, for each name a list of what is installed under it.")
}

// listCommands make each manager print a line for each package.
func listCommands() map[string][]string {
	return map[string][]string{
		"apt":    {"dpkg-query", "-W", "-f", `${Package}\t${Version}\t${Architecture}\t${Section}\t${Status}\n`},
		"rpm":    {"rpm", "-qa", "--qf", `%{NAME}\t%{VERSION}\t%{RELEASE}\t%{EPOCH}\t%{ARCH}\n`},
		"apk":    {"apk", "info", "-v"},
		"pacman": {"pacman", "-Q"},
	}
}

func (a *packageFacts) Run(h *sdk.Host, r *sdk.Result) error {
	var managers []string
	for _, name := range a.managers {
		meant := []string{name}
		if name == "auto" {
			meant = []string{"apt", "rpm", "apk", "pacman"}
		} else if listCommands()[name] == nil {
			meant = []string{"rpm"}
		}
		managers = append(managers, slices.DeleteFunc(meant, func(m string) bool { return slices.Contains(managers, m) })...)
	}
	packages, places := abi.Dict{}, map[string]int{}
	for _, manager := range managers {
		list := tool.Command(listCommands()[manager]...)
		output, err := tool.Output(h, "Unable to list packages", list)
		switch {
		case list.Err != nil:
			return err
		case list.Status == 127 && !slices.Contains(a.managers, "auto"):
			r.Warn("Requested package manager %s was not usable by this module: the target has no %s", manager, listCommands()[manager][0])
		case list.Status != 127 && err != nil:
			// Another manager may still answer, but a part of a list would pass for the whole.
			r.Warn("Failed to retrieve packages with %s: %v", manager, err)
			continue
		}
		for _, line := range tool.Lines(output) {
			name, details := parsePackage(manager, line)
			if details == nil {
				continue
			}
			if _, ok := places[name]; !ok {
				places[name], packages = len(packages), append(packages, abi.Pair{Key: name})
			}
			versions, _ := packages[places[name]].Value.([]abi.Dict)
			versions = append(versions, append(details, abi.DictOf("name", name, "source", manager)...))
			packages[places[name]].Value = versions
		}
		if len(packages) > 0 && a.strategy == "first" {
			break
		}
	}
	if len(packages) == 0 {
		return sdk.Errorf("Could not detect a supported package manager from the following list: %v", managers)
	}
	r.Fact("packages", packages)
	return nil
}

// parsePackage reads a line of a manager's list. One that is no installed package has no details.
func parsePackage(manager, line string) (name string, details abi.Dict) {
	f := strings.Split(line, "\t")
	switch {
	case manager == "apt" && len(f) == 5 && !strings.HasSuffix(f[4], " config-files") && !strings.HasSuffix(f[4], " not-installed"):
		return f[0], abi.DictOf("version", f[1], "arch", f[2], "category", f[3])
	case manager == "rpm" && len(f) == 5:
		details = abi.DictOf("version", f[1], "release", f[2], "epoch", nil, "arch", nil)
		if epoch, err := strconv.Atoi(f[3]); err == nil {
			details.Set("epoch", epoch)
		}
		if f[4] != "(none)" {
			details.Set("arch", f[4])
		}
		return f[0], details
	case manager == "apk" && strings.Count(line, "-") >= 2 && !strings.Contains(line, " "):
		parts := strings.Split(line, "-")
		n := len(parts) - 2
		return strings.Join(parts[:n], "-"), abi.DictOf("version", parts[n], "release", parts[n+1])
	case manager == "pacman":
		name, version, _ := strings.Cut(line, " ")
		return name, abi.DictOf("version", version)
	}
	return "", nil
}
