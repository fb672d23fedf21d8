package main

import "go/format"

// fakeHostTable writes the table by which sdktest reads what a guest submits.
func fakeHostTable(d *description) ([]byte, error) {
	w := writer{description: d}
	w.line("%s\n\npackage sdktest\n\nimport \"github.com/drover-run/drover/sdk/abi\"", notice)
	w.line("\nvar messages = map[string]func() abi.Named{")
	for _, m := range d.decls {
		if m.isMessage() && m.role != fromHost {
			w.line("%q: func() abi.Named { return new(abi.%s) },", m.wire, m.name)
		}
	}
	w.line("}")
	return format.Source(w.bytes())
}
