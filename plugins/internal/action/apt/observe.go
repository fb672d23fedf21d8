package apt

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// A system is what dpkg knows.
type system struct {
	now, listsTime int
	arch           string
	packages       map[string]installed // by name, with :arch if that is foreign
}

// An installed package is one that has any files on the system.
type installed struct {
	version   string
	complete  bool // unpacked and configured
	removed   bool // only its configuration files are left
	automatic bool // apt may remove it when nothing needs it
	provides  string
}

const survey = `set -e
date +%s; ` + listsTime + `; dpkg --print-architecture
dpkg-query -W -f '${Package}\t${Architecture}\t${Version}\t${Status}\t${Provides}\n'
printf '\f'; cat /var/lib/apt/extended_states 2>/dev/null || :`

func observe(h *sdk.Host) (system, error) {
	output, err := tool.Output(h, "cannot list the Debian packages", tool.Script(survey))
	return parseSystem(output), err
}

func parseSystem(output string) system {
	listing, states, _ := strings.Cut(output, "\f")
	lines := tool.Lines(listing)
	if len(lines) < 3 {
		return system{}
	}
	s := system{number(lines[0]), number(lines[1]), lines[2], make(map[string]installed, len(lines))}
	for _, line := range lines[3:] {
		if f := strings.Split(line, "\t"); len(f) == 5 && !strings.HasSuffix(f[3], " not-installed") {
			s.packages[s.key(f[0]+":"+f[1])] = installed{version: f[2], provides: f[4],
				complete: strings.HasSuffix(f[3], " installed"), removed: strings.HasSuffix(f[3], " config-files")}
		}
	}
	for stanza := range strings.SplitSeq(states, "\n\n") {
		key := s.key(field(stanza, "Package") + ":" + field(stanza, "Architecture"))
		if p, ok := s.packages[key]; ok && field(stanza, "Auto-Installed") == "1" {
			p.automatic = true
			s.packages[key] = p
		}
	}
	return s
}

// field returns a value from lines of the form "Name: value".
func field(stanza, name string) string {
	for line := range strings.SplitSeq(stanza, "\n") {
		if key, v, _ := strings.Cut(line, ":"); key == name {
			return strings.TrimSpace(v)
		}
	}
	return ""
}

// key drops an architecture that goes without saying.
func (s system) key(name string) string {
	if short, arch, _ := strings.Cut(name, ":"); arch == s.arch || arch == "all" || arch == "any" {
		return short
	}
	return name
}

// An offer is what the repositories have of one package. A virtual one has nothing.
type offer struct {
	candidate string
	versions  []string
}

// offers are by name, as apt prints it.
type offers map[string]offer

// lookUp expands wildcards in names, and asks apt what it could install.
func lookUp(h *sdk.Host, given []wish, release string) ([]wish, offers, error) {
	var wishes []wish
	for _, w := range given {
		if !glob.Is(w.name) {
			wishes = append(wishes, w)
			continue
		}
		pattern, _, _ := strings.Cut(w.name, ":")
		prefix := pattern[:max(0, strings.IndexAny(pattern, "*?["))]
		known, err := tool.Output(h, "apt-cache pkgnames failed", tool.Command("apt-cache", "pkgnames", prefix))
		if err != nil {
			return nil, nil, err
		}
		names := slices.DeleteFunc(tool.Lines(known), func(name string) bool { return !glob.Match(pattern, name) })
		if len(names) == 0 {
			return nil, nil, sdk.Errorf("No package(s) matching '%s' available", w.name)
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			wishes = append(wishes, wish{name + w.text[len(pattern):], name + w.name[len(pattern):], w.relation, w.version})
		}
	}
	command := append([]string{"apt-cache", "policy"}, tool.Flag(release != "", "-t", release)...)
	for _, w := range wishes {
		command = append(command, w.name)
	}
	output, err := tool.Output(h, "apt-cache policy failed", tool.Command(command...))
	return wishes, parsePolicy(output), err
}

func parsePolicy(output string) offers {
	all, name := offers{}, ""
	for _, line := range tool.Lines(output) {
		words := strings.Fields(strings.Replace(line, "***", "   ", 1))
		if line[0] != ' ' {
			name = strings.TrimSuffix(line, ":")
		}
		o := all[name]
		switch {
		case len(words) != 2:
		case words[0] == "Candidate:" && words[1] != "(none)":
			o.candidate = words[1]
		case strings.HasPrefix(line, " ***") || strings.Index(line, words[0]) == len(" *** ") && strings.Trim(words[1], "-0123456789") == "":
			o.versions = append(o.versions, words[0])
		}
		all[name] = o
	}
	return all
}
