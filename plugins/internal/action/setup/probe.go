package setup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// prelude starts the script. Its variables begin with d_, so that they don't
// replace any that the programs in facts.d inherit.
//
// One head reads all files, since a process costs more than a hundred reads. Some
// of uutils' stop at a file that they can't read, and then another goes on after it.
// The count of lines is the most that every head takes. It cuts no file, since the
// host fails a probe for far less output.
//
// A process that is stuck on a mount may be beyond killing. So within gives it a
// pipe of its own, and stops waiting for that. Programs that ask the disks are slow on
// a busy machine and their facts have no place for a note, so patiently waits long, and
// then fails the task.
const prelude = `exec 2>/dev/null </dev/null
section() { printf '\0\001%s\n' "$1"; }
has() { command -v "$1" >/dev/null; }
heads() {
	while [ $# -gt 0 ]; do
		d_text=$(head -n 2147483647 /dev/null "$@" /dev/null)
		printf '%s\n\n' "$d_text"
		case $d_text in '==> /dev/null <=='*'==> /dev/null <==') return;; esac
		d_text=${d_text##*==> }
		[ "${d_text#/dev/null}" != "$d_text" ] || while [ $# -gt 1 ] && [ "${d_text#"$1 <=="}" = "$d_text" ]; do shift; done
		shift
	done
}
files() {
	while [ $# -gt 2000 ]; do
		d_n=0 d_list=
		while [ $((d_n += 1)) -le 2000 ]; do d_list="$d_list \"\${$d_n}\""; done
		eval "heads $d_list"
		shift 2000
	done
	heads "$@"
}
links() {
	if [ $# -lt 4000 ]; then QUOTING_STYLE=literal ls -ldn /dev/null "$@"
	else printf '%s\0' "$@" | QUOTING_STYLE=literal xargs -0 ls -ldn; fi
}
paths() { for d_p; do [ -e "$d_p" ] && printf '%s\n' "$d_p"; done; }
partitioned() { for d_p in /sys/block/*/*[0-9]/start; do [ "${d_p%/*/*}" = "${d_last-}" ] || echo "${d_p%/*/*}/"; d_last=${d_p%/*/*}; done; }
order() { find "$@" -mindepth 1 -maxdepth 1; }
within() { d_t=$1; shift; if has timeout; then { "$@" & } | timeout "$d_t" cat; else "$@"; fi; }
patiently() { within $((d_timeout * 30)) "$2" || { [ $? -lt 124 ] || { section stuck; echo "$1"; }; }; }
`

// sectionMark begins each part of the script's output. No text file, name or
// variable holds it.
const sectionMark = "\x00\x01"

// script returns the probe for some subsets.
func script(chosen []subset, timeout int, factPath, python string) string {
	var files, paths, links, order []string
	var scripts strings.Builder
	for _, s := range chosen {
		files = append(files, strings.Fields(s.files)...)
		paths = append(paths, strings.Fields(s.paths)...)
		links = append(links, strings.Fields(s.links)...)
		order = append(order, strings.Fields(s.order)...)
		scripts.WriteString(s.script + "\n")
	}
	call := func(function string, patterns []string) string {
		if len(patterns) == 0 {
			return ""
		}
		slices.Sort(patterns)
		return "section " + function + "; " + function + " " + strings.Join(slices.Compact(patterns), " ") + "\n"
	}
	// The environment is printed as it was found, before the probe sets its own.
	return prelude + "section env; env -0 || env\n" +
		"d_timeout=" + strconv.Itoa(max(1, timeout)) + " d_facts=" + sdk.Quote(factPath) + " d_python=" + sdk.Quote(python) + "\n" +
		"d_path=$PATH d_locale=${LC_ALL-}; export PATH=\"$PATH:/usr/local/sbin:/usr/sbin:/sbin\" LC_ALL=C\n" +
		"section uname; uname -snrvm\n" +
		call("files", files) + call("paths", paths) + call("links", links) + call("order", order) + scripts.String() + "section end\n"
}

// A machine is what the probe saw.
type machine struct {
	sections []section
	files    map[string]string
	links    map[string]string
	paths    map[string]bool
	below    map[string][]string // the names that were seen in each folder
}

type section struct{ name, text string }

// observe takes the probe's output apart, and reports whether it is all there.
func observe(output string) (m *machine, complete bool) {
	m = &machine{files: map[string]string{}, links: map[string]string{}, paths: map[string]bool{}, below: map[string][]string{}}
	for part := range strings.SplitSeq(output, sectionMark) {
		name, text, _ := strings.Cut(part, "\n")
		m.sections = append(m.sections, section{name, text})
	}
	for part := range strings.SplitSeq(m.output("files"), "\n==> ") {
		if path, text, ok := strings.Cut(part, " <==\n"); ok && strings.HasPrefix(path, "/") {
			m.files[path] = text
			m.note(path)
		}
	}
	for _, path := range lines(m.output("paths")) {
		m.note(path)
	}
	for _, line := range lines(m.output("links")) {
		if _, entry, ok := strings.Cut(line, " /"); ok {
			path, target, _ := strings.Cut("/"+entry, " -> ")
			m.links[path] = target
			m.note(path)
		}
	}
	m.reorder(lines(m.output("order")))
	return m, m.sections[len(m.sections)-1].name == "end"
}

// reorder sorts the names in each folder as its paths are listed.
func (m *machine) reorder(paths []string) {
	rank, folders := map[string]int{}, map[string]bool{}
	for i, path := range paths {
		path = strings.ReplaceAll(path, "//", "/")
		rank[path], folders[strings.TrimSuffix(path, "/"+base(path))] = i, true
	}
	for folder := range folders {
		slices.SortStableFunc(m.below[folder], func(a, b string) int { return rank[folder+"/"+a] - rank[folder+"/"+b] })
	}
}

// note records that a path exists, and so the folders above it.
func (m *machine) note(path string) {
	for i := strings.LastIndexByte(path, '/'); i >= 0 && !m.paths[path]; i = strings.LastIndexByte(path, '/') {
		m.paths[path] = true
		m.below[path[:i]] = append(m.below[path[:i]], path[i+1:])
		path = path[:i]
	}
}

// output returns a section's text, or "" if the script printed none.
func (m *machine) output(name string) string {
	for _, s := range m.sections {
		if s.name == name {
			return s.text
		}
	}
	return ""
}

// value returns a file's text without the space around it, or "".
func (m *machine) value(path string) string { return strings.TrimSpace(m.files[path]) }

// valueOr is value, with a stand-in for a file that is missing or empty.
func (m *machine) valueOr(path string, missing any) any {
	if text := m.value(path); text != "" {
		return text
	}
	return missing
}

func (m *machine) number(path string) int { return number(m.value(path)) }
