// Package fqcn reads and writes fully qualified collection names, such as
// community.general.archive, by which Ansible knows every plugin, role and playbook.
package fqcn

import "strings"

// The two collections that are never installed as such.
const (
	Builtin = "ansible.builtin" // ansible-core
	Legacy  = "ansible.legacy"  // the project's own folders, and then ansible-core
)

// Split takes a full name apart. It reports false for any other name, and for a path.
func Split(name string) (collection, rest string, ok bool) {
	namespace, rest, _ := strings.Cut(name, ".")
	within, rest, ok := strings.Cut(rest, ".")
	if !ok || !isWord(namespace) || !isWord(within) || strings.Contains(rest, "/") {
		return "", "", false
	}
	return name[:len(name)-len(rest)-1], rest, true
}

func isWord(s string) bool {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return s != "" && !strings.Contains(digits, s[:1]) && strings.Trim(s, letters+digits) == ""
}

// Candidates lists the full names that a name may stand for under a collections
// keyword, in the order of search.
func Candidates(name string, collections []string) []string {
	if _, _, full := Split(name); full {
		return []string{name}
	}
	names := make([]string, 0, len(collections)+1)
	for _, collection := range collections {
		names = append(names, collection+"."+name)
	}
	return append(names, Legacy+"."+name)
}

// InBuiltin returns the full name of one of ansible-core's plugins.
func InBuiltin(short string) string { return Builtin + "." + short }

// InLegacy returns the full name that looks in the project before ansible-core.
func InLegacy(short string) string { return Legacy + "." + short }

// CutBuiltin returns name without [Builtin], and whether it had that.
func CutBuiltin(name string) (string, bool) { return strings.CutPrefix(name, Builtin+".") }

// CutLegacy returns name without [Legacy], and whether it had that.
func CutLegacy(name string) (string, bool) { return strings.CutPrefix(name, Legacy+".") }

// Bare returns name without [Builtin] or [Legacy]. Any other collection stays.
func Bare(name string) string {
	name, _ = CutLegacy(name)
	name, _ = CutBuiltin(name)
	return name
}
