package main

import (
	"slices"
	"strings"
)

// The Rust is calls of the macros in sdk/rust/src/message.rs, which hold the logic.

const rustPreamble = `
//! Every message of the ABI, with all its fields. [~ops~](crate::ops) has the common operations in
//! a shorter form, and says how to run them.
//!
//! Later versions add fields, so end a literal with ~..Default::default()~, and a pattern with ~..~.
//! A time is in nanoseconds since 1970.

use crate::{Handle, Map, Value};
use std::time::Duration;`

// backticks lets a raw string hold Markdown.
func backticks(text string) string { return strings.ReplaceAll(text, "~", "`") }

var rustWays = map[way]string{toHost: "to", toGuest: "from", toHost | toGuest: "both"}

func rustMessages(d *description) []byte {
	w := writer{description: d}
	w.line("%s\n%s", notice, backticks(rustPreamble))
	for _, m := range d.decls {
		name := pascal(m.name)
		switch {
		case m.role == choice:
			w.rustChoice(m)
		case len(m.fields) > 0 || m.role != fromHost:
			w.rustRecord(m, m.doc, m.way, name, m.fields, rustType)
		}
		reply := "()"
		if len(m.reply) > 0 {
			reply = name + "Reply"
			w.rustRecord(m, "The reply to ["+m.name+"].", toGuest, reply, m.reply, rustType)
		}
		switch {
		case m.hasReply():
			w.line("\n%s! { %q %s -> %s }", m.role, m.wire, name, reply)
		case m.role == command:
			w.line("\ncommand! { %q %s }", m.wire, name)
		}
	}
	return w.bytes()
}

func (w *writer) rustRecord(of *decl, doc string, travels way, name string, fields []field, typeOf func(field) string) {
	w.line("\nrecord! {")
	w.comment("    ///", doc, of)
	w.line("    %s %s {", rustWays[travels], name)
	for _, f := range fields {
		w.comment("        ///", f.doc, of)
		w.line("        %s: %s,", rustName(f.wire), typeOf(f))
	}
	w.line("    }\n}")
}

func (w *writer) rustChoice(m *decl) {
	w.line("\nchoice! {")
	w.comment("    ///", m.doc, m)
	w.line("    %s %s {", rustWays[m.way], pascal(m.name))
	for _, v := range m.members {
		w.comment("        ///", v.doc, m)
		w.line("        %s = %q,", pascal(strings.TrimPrefix(v.name, m.name)), v.wire)
	}
	w.line("    }\n}")
}

func rustType(f field) string { return f.typ.inRust() }

func (t *typ) inRust() string {
	switch {
	case t.scalar != nil:
		return t.rust
	case t.list:
		return "Vec<" + t.elem.inRust() + ">"
	case t.elem != nil:
		return "Option<" + t.elem.inRust() + ">"
	case t.decl.role == choice && t.decl.way == toHost: // it has no variant to be the default
		return "Option<" + pascal(t.decl.name) + ">"
	}
	return pascal(t.decl.name)
}

var rustKeywords = strings.Fields(`abstract as async await become box break const continue do dyn else enum extern false
	final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true
	try type typeof unsafe unsized use virtual where while yield`)

func rustName(wire string) string {
	if slices.Contains(rustKeywords, wire) {
		return "r#" + wire
	}
	return wire
}
