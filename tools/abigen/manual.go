package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The manual asks for declarations by their names or their files:
//
//	<!-- abigen: Reconnect target.go -->
//	<!-- end -->
//
// Each goes where it is named, or else where its file is, or else to the marker "*".
var markers = regexp.MustCompile(`(?s)<!-- abigen: (.*?) -->\n.*?<!-- end -->`)

var effects = map[string]string{"looks": "a look", "changes": "a change", "opaque": "opaque"}

func fillManual(d *description, page string) ([]byte, error) {
	var asked []string
	for _, marker := range markers.FindAllStringSubmatch(page, -1) {
		asked = append(asked, strings.Fields(marker[1])...)
	}
	placed := map[string][]*decl{}
	for _, m := range d.decls {
		places := []string{m.name, filepath.Base(m.pos.Filename), "*"}
		i := slices.IndexFunc(places, func(place string) bool { return slices.Contains(asked, place) })
		if i < 0 {
			return nil, fmt.Errorf("%s has no marker for %s", manual, m.name)
		}
		placed[places[i]] = append(placed[places[i]], m)
	}
	for _, place := range asked {
		if placed[place] == nil && place != "*" {
			return nil, fmt.Errorf("%s has a marker for %s, and sdk/abi has nothing to put there", manual, place)
		}
	}
	return []byte(markers.ReplaceAllStringFunc(page, func(marker string) string {
		w, places := writer{description: d}, markers.FindStringSubmatch(marker)[1]
		w.line("<!-- abigen: %s -->", places)
		if places == "*" && placed["*"] != nil {
			w.line("\n## Further messages")
		}
		for place := range strings.FieldsSeq(places) {
			for _, m := range placed[place] {
				w.entry(m)
			}
		}
		return w.String() + "\n<!-- end -->"
	})), nil
}

func link(m *decl) string {
	return "[" + m.title() + "](#" + strings.ReplaceAll(strings.Trim(m.title(), "`"), " ", "-") + ")"
}

func (w *writer) entry(m *decl) {
	w.line("\n#### %s\n", capital(m.title()))
	if m.isMessage() {
		w.line("*%s.*", m.summary())
	}
	w.line("%s", w.prose(m.doc, m, link))
	w.fieldTable("field", m, m.fields)
	w.fieldTable("reply", m, m.reply)
	w.memberTable("value", m, m.members)
	if m.name == "Error" {
		w.memberTable("code", m, w.codes)
	}
}

// summary says what a message's directive does.
func (d *decl) summary() string {
	parts := []string{map[role]string{operation: "An operation", helper: "A helper", command: "A command", fromHost: "From the host"}[d.role]}
	if d.role == operation && d.effect != "" {
		parts = append(parts, effects[d.effect])
	}
	if d.immediate {
		parts = append(parts, "at once")
	}
	if d.grant != "" {
		parts = append(parts, "needs `"+strings.ReplaceAll(d.grant, ",", "` or `")+"`")
	}
	return strings.Join(parts, "; ")
}

func (w *writer) fieldTable(heading string, of *decl, fields []field) {
	if len(fields) > 0 {
		w.line("\n| %s | type | |\n| --- | --- | --- |", heading)
	}
	var names []string
	for i, f := range fields {
		if names = append(names, "`"+f.wire+"`"); i+1 == len(fields) || !fields[i+1].sharesLine {
			w.line("| %s | %s |%s|", strings.Join(names, ", "), f.typ.inManual(), w.cell(f.doc, of))
			names = nil
		}
	}
}

func (w *writer) memberTable(heading string, of *decl, members []member) {
	if len(members) > 0 {
		w.line("\n| %s | |\n| --- | --- |", heading)
	}
	for _, v := range members {
		name := "`" + v.wire + "`"
		if v.wire == "" {
			name = "absent"
		}
		w.line("| %s |%s|", name, w.cell(v.doc, of))
	}
}

// cellEscapes keeps a comment's punctuation from being read as Markdown.
var cellEscapes = strings.NewReplacer("\n", " ", "|", `\|`, "*", `\*`, "~", `\~`)

func (w *writer) cell(comment string, of *decl) string {
	if comment == "" {
		return " "
	}
	return " " + cellEscapes.Replace(w.prose(comment, of, link)) + " "
}

func (t *typ) inManual() string {
	switch {
	case t.scalar != nil:
		return t.manual
	case t.list:
		return "list of " + t.elem.inManual()
	case t.elem != nil:
		return "optional " + t.elem.inManual()
	}
	return link(t.decl)
}
