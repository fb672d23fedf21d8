package apt

import (
	"maps"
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
	aptitude       bool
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
date +%s; ` + listsTime + `; dpkg --print-architecture; command -v aptitude || echo none
dpkg-query -W -f '${Package}\t${Architecture}\t${Version}\t${Status}\t${Provides}\n'
printf '\f'; cat /var/lib/apt/extended_states 2>/dev/null || :`

func observe(h *sdk.Host) (system, error) {
	output, err := tool.Output(h, "cannot list the Debian packages", tool.QueryScript(survey))
	return parseSystem(output), err
}

func parseSystem(output string) system {
	listing, states, _ := strings.Cut(output, "\f")
	lines := tool.Lines(listing)
	if len(lines) < 4 {
		return system{}
	}
	s := system{number(lines[0]), number(lines[1]), lines[2], lines[3] != "none", make(map[string]installed, len(lines))}
	for _, line := range lines[4:] {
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

// An offer is what the repositories have of one package. A virtual one has only providers.
type offer struct {
	candidate string
	versions  []string
	providers []string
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
		known, err := tool.Output(h, "apt-cache pkgnames failed", tool.Scratch(tool.Command("apt-cache", "pkgnames", prefix)))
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
	names := make([]string, len(wishes))
	for i, w := range wishes {
		names[i] = w.name
	}
	offered, err := offersOf(h, names, release)
	return wishes, offered, err
}

// offersOf asks about names, and about the providers of those that are virtual.
func offersOf(h *sdk.Host, names []string, release string) (offers, error) {
	ask := func(verb string, names []string) (string, error) {
		command := slices.Concat([]string{"apt-cache", verb}, tool.Flag(release != "", "-t", release), []string{"--"}, names)
		return tool.Output(h, "apt-cache "+verb+" failed", tool.Scratch(tool.Command(command...)))
	}
	policy, err := ask("policy", names)
	all := parsePolicy(policy)
	var virtual, providers []string
	for name, o := range all {
		virtual = append(virtual, tool.Flag(len(o.versions) == 0, name)...)
	}
	if err != nil || len(virtual) == 0 {
		return all, err
	}
	shown, err := ask("showpkg", virtual)
	for section := range strings.SplitSeq("\n"+shown, "\nPackage: ") {
		name, _, _ := strings.Cut(section, "\n")
		_, lines, _ := strings.Cut(section, "\nReverse Provides:")
		var o offer
		for _, line := range tool.Lines(strings.TrimSpace(lines)) {
			if provider, _, _ := strings.Cut(line, " "); !slices.Contains(o.providers, provider) {
				o.providers, providers = append(o.providers, provider), append(providers, provider)
			}
		}
		if slices.Contains(virtual, name) {
			all[name] = o
		}
	}
	if err != nil || len(providers) == 0 {
		return all, err
	}
	more, err := ask("policy", providers)
	maps.Copy(all, parsePolicy(more))
	return all, err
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
