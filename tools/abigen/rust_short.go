package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A shortForm is a struct of the Rust module ops. Rust has no way to add a public field
// without breaking some literal or pattern, so these choose their fields once and for all.
type shortForm struct {
	name, of string // in Rust, and in Go
	fields   string // each with its type after a colon, where that is narrower than in abi
	reply    string
}

var (
	shortOperations = []shortForm{
		{"Stat", "Stat", "path follow checksum", "Described"},
		{"Read", "Read", "path limit keep", "Loaded"},
		{"List", "List", "path depth:u32 follow checksum", "Listed"},
		{"Write", "Write", "path content attrs if validate backup unsafe", "Written"},
		{"Mkdir", "Mkdir", "path attrs", "()"},
		{"Remove", "Remove", "path", "()"},
		{"Link", "Link", "path target hard", "()"},
		{"Change", "Change", "path follow attrs", "()"},
		{"Exec", "Exec", "argv script shell dir env stdin timeout trim", "Output"},
		{"Sleep", "Sleep", "for", "()"},
		{"Variables", "Variables", "names facts", "Answer"},
		{"Render", "Render", "template:Handle options", "Loaded"},
		{"Secret", "Secret", "name", "Found"},
		{"Http", "HTTP", "method url headers body timeout", "Response"},
		{"Run", "Run", "argv stdin timeout", "Output"},
		{"Query", "Query", "hosts:Vec<usize> names facts", "Answers"},
		{"Ask", "Ask", "name question", "Decision"},
		{"OpenProcess", "OpenProcess", "argv terminal_argv shell timeout", "Opened"},
		{"OpenLocal", "OpenLocal", "dir shell", "Opened"},
	}
	// One that is of an operation is of its reply.
	shortRecords = []shortForm{
		{name: "Content", of: "Content", fields: "data handle below raw"},
		{name: "Attrs", of: "Attrs", fields: "mode:Option<u32> owner group"},
		{name: "Unchanged", of: "Unchanged", fields: "sha1"},
		{name: "Header", of: "Header", fields: "name value secret"},
		{name: "Entry", of: "Entry", fields: "path kind:String mode:u32 uid:u32 gid:u32 owner group size modified:i64 link_target checksum"},
		{name: "Answer", of: "Answer", fields: "values fact_values"},
		{name: "Match", of: "Match", fields: "start:usize end:usize groups named"},
		{name: "Event", of: "HostEvent", fields: "host:usize done step outcome:Outcome millis"},
		{name: "Described", of: "Stat", fields: "entry"},
		{name: "Listed", of: "List", fields: "entries"},
		{name: "Loaded", of: "Read", fields: "data handle sha1"},
		{name: "Written", of: "Write", fields: "backup_path"},
		{name: "Output", of: "Exec", fields: "status:i32 stdout stderr"},
		{name: "Answers", of: "Query", fields: "answers"},
		{name: "Found", of: "Secret", fields: "handle:Handle"},
		{name: "Response", of: "HTTP", fields: "status:u16 response_headers data"},
		{name: "Decision", of: "Ask", fields: "approved"},
		{name: "Opened", of: "OpenProcess", fields: "session:Handle"},
	}
)

const shortPreamble = `
//! The common operations, with their common fields. These structs never change. For any other
//! operation or field, use [~abi~](crate::abi) in the same way. Await one to run it:
//!
//! ~~~ignore
//! let entry = Stat { path, ..Default::default() }.await?.entry;
//! ~~~
//!
//! Those that are started before the next ~await~ are one batch. They run in order, and on a target
//! they share one round trip:
//!
//! ~~~ignore
//! let (made, written) = (mkdir.start(), write.start());
//! made.await?;
//! written.await?;
//! ~~~
//!
//! One that is not granted ends the call, as does a target that cannot be reached.

use crate::{Handle, Map, Outcome};
use std::time::Duration;`

func rustShortForms(d *description) ([]byte, error) {
	w := writer{description: d}
	w.line("%s\n%s", notice, backticks(shortPreamble))
	for _, form := range slices.Concat(shortOperations, shortRecords) {
		of := d.byName[form.of]
		if of == nil {
			return nil, fmt.Errorf("%s is gone from sdk/abi, which may only grow", form.of)
		}
		doc, travels, all := of.doc, of.way, of.fields
		if of.hasReply() && form.reply == "" {
			doc, travels, all = "The reply to "+d.repliedBy(form.name)+".", toGuest, of.reply
		}
		var fields []field
		narrowed := map[string]string{}
		for word := range strings.FieldsSeq(form.fields) {
			wire, rust, _ := strings.Cut(word, ":")
			i := slices.IndexFunc(all, func(f field) bool { return f.wire == wire })
			if i < 0 {
				return nil, fmt.Errorf("%s: the field %s is gone from %s, which may only grow", of.pos, wire, of.name)
			}
			fields, narrowed[wire] = append(fields, all[i]), rust
		}
		w.rustRecord(of, doc, travels, form.name, fields, func(f field) string { return cmp.Or(narrowed[f.wire], rustType(f)) })
		if form.reply != "" {
			w.line("\noperation! { %q %s -> %s }", of.wire, form.name, form.reply)
		}
	}
	return w.bytes(), nil
}

func (d *description) repliedBy(reply string) string {
	var names []string
	for _, form := range shortOperations {
		if form.reply == reply {
			names = append(names, "["+form.of+"]")
		}
	}
	return strings.Join(names, " and ")
}
