package apt

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk/abi"
)

// ListPackages is a script whose output [Packages] reads. Its parts are dpkg's list, the
// repositories, where each installed version is found, and the repositories' sections.
const ListPackages = `list=$(dpkg-query -W -f '${Package}\t${Architecture}\t${Version}\t${Section}\t${Status}\n') || exit
dpkg --print-architecture; printf '%s\n\f' "$list"
apt-cache policy; printf '\f'
printf '%s\n' "$list" | awk '{ print $1 ":" $2 }' | xargs apt-cache policy | awk '/^[^ ]/ { print } found { print } { found = /^ \*\*\*/ }'
printf '\f'
{ printf '%s\n' "$list"; apt-cache dumpavail; } |
	awk '/ ok [a-z-]*$/ && /\t/ { have[$1] } /^Package: / { name = $2 } /^Section: / && name in have { print name, $2 }'`

// Packages returns the facts of each installed package.
func Packages(output string) (packages []abi.Dict) {
	parts := append(strings.Split(output, "\f"), "", "", "")
	origins, source := map[string]string{}, ""
	for _, line := range tool.Lines(parts[1]) {
		if release, ok := strings.CutPrefix(strings.TrimSpace(line), "release "); ok {
			_, origin, _ := strings.Cut(","+release, ",o=")
			origins[source] = origin[:originEnd(origin)]
		} else {
			source = afterPriority(line)
		}
	}
	sources, name := map[string]string{}, ""
	for _, line := range tool.Lines(parts[2]) {
		if line[0] == ' ' {
			sources[name] = afterPriority(line)
		} else {
			name = strings.TrimSuffix(line, ":")
		}
	}
	sections := map[string]string{}
	for _, line := range tool.Lines(parts[3]) {
		name, section, _ := strings.Cut(line, " ")
		sections[name] = section
	}
	arch, listing, _ := strings.Cut(parts[0], "\n")
	for _, line := range tool.Lines(listing) {
		f := strings.Split(line, "\t")
		if len(f) != 5 || strings.HasSuffix(f[4], " config-files") || strings.HasSuffix(f[4], " not-installed") {
			continue
		}
		key, section := system{arch: arch}.key(f[0]+":"+f[1]), f[3]
		if !strings.HasPrefix(sources[key], "/") { // dpkg's own file is the only source that is a path
			section = cmp.Or(sections[f[0]], section)
		}
		packages = append(packages, abi.DictOf("name", key, "version", f[2], "arch", f[1], "category", section, "origin", origins[sources[key]]))
	}
	return packages
}

func afterPriority(line string) string {
	_, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	return rest
}

// originEnd finds the next field in text such as "Google, Inc.,a=stable".
func originEnd(text string) int {
	for i := range len(text) - 2 {
		if text[i] == ',' && text[i+2] == '=' {
			return i
		}
	}
	return len(text)
}
