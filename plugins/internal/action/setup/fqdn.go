package setup

import (
	"cmp"
	"slices"
	"strings"
)

// namesScript asks the resolver for the host's address, and for that address's names.
// Without getent the hosts file is read, and only then is the resolver asked for a name.
const namesScript = `section names
if has getent; then
	read -r d_node </proc/sys/kernel/hostname || d_node=$(uname -n)
	d_p=$(getent ahosts "$d_node") || d_p=$(getent hosts "$d_node")
	[ -z "$d_p" ] || getent hosts "${d_p%% *}"
else section hosts; cat /etc/hosts; section canonical; hostname -f; fi`

// fullName returns the first of the host's names that has a dot, or else the first.
func (m *machine) fullName() string {
	node := m.uname().node
	entry := strings.Fields(before(m.output("names"), "\n"))
	if len(entry) < 2 {
		entry = hostsEntry(node, m.output("hosts"))
	}
	if len(entry) < 2 {
		return cmp.Or(word(m.output("canonical"), 0), node)
	}
	names := entry[1:]
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }))]
}

// hostsEntry returns the words of the first line of a hosts file that has node's address.
func hostsEntry(node, hosts string) []string {
	var entries [][]string
	for _, line := range lines(hosts) {
		if entry := strings.Fields(before(line, "#")); len(entry) > 1 {
			entries = append(entries, entry)
		}
	}
	own := slices.IndexFunc(entries, func(entry []string) bool {
		return slices.ContainsFunc(entry[1:], func(name string) bool { return strings.EqualFold(name, node) })
	})
	if own < 0 {
		return nil
	}
	return entries[slices.IndexFunc(entries, func(entry []string) bool { return entry[0] == entries[own][0] })]
}
