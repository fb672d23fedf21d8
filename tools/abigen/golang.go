package main

import (
	"fmt"
	"go/format"
)

const (
	generatedGo = "messages.go"
	bytesCodec  = "Data" // the method of Fields for a string that is tagged bytes
)

// goMethods writes the methods by which each struct is a Message, a Named or an Op.
func goMethods(d *description) ([]byte, error) {
	w := writer{description: d}
	w.line("%s\n\npackage abi", notice)
	for _, m := range d.decls {
		if m.role == choice {
			continue
		}
		if m.isMessage() {
			w.line("\n// MessageName implements [Named].\nfunc (*%s) MessageName() string { return %q }", m.name, m.wire)
		}
		if m.effect != "" {
			w.line("\n// Effect implements [Op].\nfunc (*%s) Effect() Effect { return %s }", m.name, pascal(m.effect))
		}
		w.line("\n// Fields implements [Message].\nfunc (m *%s) Fields(f *Fields) {", m.name)
		for i, f := range m.allFields() {
			if i == len(m.fields) {
				w.line("f.Reply()")
			}
			call, ok := d.goField(f)
			if !ok {
				return nil, fmt.Errorf("%s: Fields has no method for a %s\n  fix: add one to sdk/abi/fields.go", f.pos, f.typ.source)
			}
			w.line("%s", call)
		}
		w.line("}")
	}
	return format.Source(w.bytes())
}

// goField returns the statement that names f to a Fields.
func (d *description) goField(f field) (string, bool) {
	t, args := f.typ, fmt.Sprintf("%q, &m.%s)", f.wire, f.name)
	switch {
	case t.scalar == rawBytes && t.source == "string":
		return "f." + bytesCodec + "(" + args, true
	case d.codecs[t.source] != "":
		return "f." + d.codecs[t.source] + "(" + args, true
	case t.decl != nil && t.decl.role == choice:
		return fmt.Sprintf("f.String(%q, (*string)(&m.%s))", f.wire, f.name), true
	case t.decl != nil:
		return "Struct(f, " + args, true
	case t.elem == nil || t.elem.decl == nil || t.elem.decl.role != record:
		return "", false
	case t.list:
		return "Structs(f, " + args, true
	}
	return "Pointer(f, " + args, true
}
