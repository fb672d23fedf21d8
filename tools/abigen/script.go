package main

import "go/format"

const scriptPackage = "plugins/internal/script/"

// scriptTables writes the tables by which a script finds each message. Its fields it finds by itself.
func scriptTables(d *description) ([]byte, error) {
	w := writer{description: d}
	w.line("%s\n\npackage script\n\nimport \"github.com/drover-run/drover/sdk/abi\"", notice)
	for _, table := range []struct {
		name, of string
		role     role
	}{{"operations", "Op", operation}, {"helpers", "Op", helper}, {"commands", "Named", command}, {"fromHost", "Named", fromHost}} {
		w.line("\nvar %s = map[string]func() abi.%s{", table.name, table.of)
		for _, m := range d.decls {
			if m.role == table.role {
				w.line("%q: func() abi.%s { return new(abi.%s) },", m.wire, table.of, m.name)
			}
		}
		w.line("}")
	}
	return format.Source(w.bytes())
}
