package mount

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
)

// An entry is a line of fstab(5).
type entry struct{ source, path, kind, options, dump, pass string }

var (
	escapes   = []string{`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`, "&", `\046`}
	unescapes = []string{`\134`, `\`, `\040`, " ", `\011`, "\t", `\012`, "\n", `\046`, "&"}
)

func unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	return strings.NewReplacer(unescapes...).Replace(field)
}

func parseEntry(line string) (entry, bool) {
	fields := strings.Fields(line)
	if comment := slices.IndexFunc(fields, func(f string) bool { return f[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	var f [6]string
	if len(fields) < 4 || len(fields) > len(f) {
		return entry{}, false
	}
	for i, field := range fields {
		f[i] = unescape(field)
	}
	return entry{f[0], f[1], f[2], f[3], cmp.Or(f[4], "0"), cmp.Or(f[5], "0")}, true
}

func (e entry) String() string {
	escape, fields := strings.NewReplacer(escapes...), []string{e.source, e.path, e.kind, e.options, e.dump, e.pass}
	for i := range fields {
		fields[i] = escape.Replace(fields[i])
	}
	return strings.Join(fields, " ")
}

// names reports whether other is a line for the same mount. Swap areas share the
// path "none", so their sources tell them apart.
func (e entry) names(other entry) bool {
	swap := other.kind == "swap" && other.path == "none"
	return e.path == other.path && (!swap || e.source == "" || e.source == other.source)
}

// find returns the table's last line for e's mount, or the zero entry.
func (e entry) find(table files.Text) (last entry) {
	for _, line := range table.Lines() {
		if found, ok := parseEntry(line); ok && e.names(found) {
			last = found
		}
	}
	return last
}

// edit adds e to a table or removes it, and returns the entry that it displaced.
// The table is old itself if nothing needs to change. As in Ansible, only a line of six
// fields and no comment is removed.
func (e entry) edit(old files.Text, present bool) (table files.Text, displaced entry) {
	var lines []string
	listed, changed := false, false
	for _, line := range old.Lines() {
		if found, ok := parseEntry(line); ok && e.names(found) {
			if listed = true; !present && len(strings.Fields(line)) == 6 {
				changed, displaced = true, found
				continue
			} else if present && found != e {
				changed, displaced, line = true, found, e.String()
			}
		}
		lines = append(lines, line)
	}
	if present && !listed {
		lines, changed = append(lines, e.String()), true
	}
	if !changed {
		return old, entry{}
	}
	return files.OfLines(lines), displaced
}
