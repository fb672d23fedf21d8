package main

import (
	"slices"
	"strings"
)

const cPreamble = `
// Every message of the ABI as a struct, with all its fields. drover.h has the common operations in
// a shorter form.
//
//   dr_send(DR_MAKE(stat, .path = "/etc/motd", .follow = true), then);
//   dr_abi_entry entry = dr_as_entry(dr_as_stat_reply(reply).entry);
//
// A field that is zero is not sent, and one that did not come is zero, or empty text. Lists, dicts,
// bytes, handles and the structs inside others are values. A duration is in milliseconds, and a time
// in nanoseconds since 1970.
#ifndef DROVER_ABI_H
#define DROVER_ABI_H

#include "drover.h"

#define DR_MAKE(name, ...) dr_make_##name((dr_abi_##name){__VA_ARGS__})`

// cConversions are the functions that make a value of each C type, and read one.
var cConversions = map[string]struct{ make, read string }{
	"const char *": {"dr_new_text", "dr_text"},
	"bool ":        {"dr_new_bool", "dr_bool"},
	"int64_t ":     {"dr_new_int", "dr_int"},
	"double ":      {"dr_new_float", "dr_float"},
}

func cMessages(d *description) []byte {
	w := writer{description: d}
	w.line("%s\n%s", notice, cPreamble)
	for _, m := range d.decls {
		name := m.wire
		if m.role == fromHost {
			name = snake(m.name)
		}
		if m.role == choice {
			w.cChoice(m)
		} else if len(m.fields) > 0 {
			w.cStruct(m, m.doc, m.way, name, m.fields)
		}
		if len(m.reply) > 0 {
			w.cStruct(m, "The reply to ["+m.name+"].", toGuest, name+"_reply", m.reply)
		}
	}
	w.line("\n#endif")
	return w.bytes()
}

func (w *writer) cChoice(m *decl) {
	w.line("")
	w.comment("//", m.doc, m)
	for _, v := range m.members {
		w.comment("//", v.doc, m)
		w.line("#define DR_ABI_%s %q", strings.ToUpper(m.wire+"_"+snake(strings.TrimPrefix(v.name, m.name))), v.wire)
	}
}

func (w *writer) cStruct(of *decl, doc string, travels way, name string, fields []field) {
	w.line("")
	w.comment("//", doc, of)
	w.line("typedef struct {")
	for _, f := range fields {
		w.comment("  //", f.doc, of)
		w.line("  %s%s;", f.typ.inC(), cName(f.wire))
	}
	w.line("} dr_abi_%s;", name)

	if travels&toHost != 0 {
		w.line("\nstatic inline dr_value *dr_make_%[1]s(dr_abi_%[1]s m) {", name)
		if of.isMessage() {
			w.line("  dr_value *v = dr_op(%q);", of.wire)
		} else {
			w.line("  dr_value *v = dr_new_dict();")
		}
		for _, f := range fields {
			member := "m." + cName(f.wire)
			w.line("  if (%s) dr_set(v, %q, %s);", member, f.wire, apply(cConversions[f.typ.inC()].make, member))
		}
		w.line("  return v;\n}")
	}
	if travels&toGuest != 0 {
		w.line("\nstatic inline dr_abi_%[1]s dr_as_%[1]s(const dr_value *v) {\n  return (dr_abi_%[1]s){", name)
		for _, f := range fields {
			w.line("      .%s = %s,", cName(f.wire), apply(cConversions[f.typ.inC()].read, `dr_get(v, "`+f.wire+`")`))
		}
		w.line("  };\n}")
	}
}

// apply calls function, if there is one.
func apply(function, argument string) string {
	if function == "" {
		return argument
	}
	return function + "(" + argument + ")"
}

func (t *typ) inC() string {
	switch {
	case t.scalar != nil:
		return t.c
	case t.decl != nil && t.decl.role == choice:
		return scalars["string"].c
	}
	return cValue
}

// cReserved also has what C++ reserves, and the macros of a libc.
var cReserved = strings.Fields(`auto bool break case char class const continue default delete do double else enum errno
	extern false float for goto if inline int long new private public register restrict return short signed sizeof static
	stderr stdin stdout struct switch template this true typedef union unsigned void volatile while`)

func cName(wire string) string {
	if slices.Contains(cReserved, wire) {
		return wire + "_"
	}
	return wire
}
