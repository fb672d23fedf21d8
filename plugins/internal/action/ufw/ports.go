package ufw

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk/abi"
)

// A port is one or more of a destination's ports, with their protocol or "any".
type port struct{ numbers, proto string }

const profilesDir = "/etc/ufw/applications.d/"

// portLookup returns the looks that find the ports of the task's rule, if it takes any,
// and a function that reads their answers. That returns nil in doubt.
func (a *ufw) portLookup() ([]abi.Op, func() []port) {
	proto := cmp.Or(a.proto, "any")
	switch {
	case a.rule == "", a.app != "" && (a.remove || a.toPort != ""): // ufw removes whatever ports a profile once had
		return nil, func() []port { return nil }
	case a.app != "":
		look := tool.QueryScript(`exec grep -as '' /dev/null ` + profilesDir + "*")
		return []abi.Op{look}, func() []port { return profilePorts(look.Stdout, a.app) }
	case a.toPort != "" && a.toPort != "any" && strings.Contains(letters, a.toPort[:1]):
		look := tool.Query("getent", "services", a.toPort+"/tcp", a.toPort+"/udp")
		return []abi.Op{look}, func() []port { return servicePorts(look.Stdout, proto) }
	}
	return nil, func() []port { return []port{{cmp.Or(a.toPort, "any"), proto}} }
}

// profilePorts finds a profile among the lines of all profiles' files, each after its path.
// It must be the only one of its name, in a file that is surely no backup.
func profilePorts(text, name string) (ports []port) {
	var lists []string
	sections, home := 0, "" // home is the profile's file, while its lines last
	for _, line := range tool.Lines(text) {
		file, line, _ := strings.Cut(strings.TrimPrefix(line, profilesDir), ":")
		key, value, _ := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["+name+"]"):
			sections, home = sections+1, file
		case strings.HasPrefix(line, "["), file != home:
			home = ""
		case strings.ContainsAny(file, ".~"), strings.TrimLeft(line, " \t") != line:
			return nil
		case strings.EqualFold(strings.TrimSpace(key), "ports"):
			lists = append(lists, strings.TrimSpace(value))
		}
	}
	if sections != 1 || len(lists) != 1 {
		return nil
	}
	for item := range strings.SplitSeq(lists[0], "|") {
		numbers, proto, _ := strings.Cut(item, "/")
		ports = append(ports, port{numbers, cmp.Or(proto, "any")})
	}
	return ports
}

// servicePorts reads a service's entries for TCP and UDP. One that has both is for the
// protocol that the task asks for.
func servicePorts(entries, proto string) []port {
	var found []port
	for _, entry := range tool.Lines(entries) {
		if words := strings.Fields(entry); len(words) > 1 {
			numbers, proto, _ := strings.Cut(words[1], "/")
			found = append(found, port{numbers, proto})
		}
	}
	switch {
	case len(found) == 2 && found[0].numbers == found[1].numbers:
		return []port{{found[0].numbers, proto}}
	case len(found) == 1 && (proto == "any" || proto == found[0].proto):
		return found
	}
	return nil
}
