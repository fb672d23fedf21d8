package journal

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// A record has its audit fields in clear, and all others as one JSON object in the
// field "sealed".

// audit lists the fields that stay in clear, by kind. None may hold an evaluated value,
// or a hash of one.
var audit = map[string][]string{
	isRun:    {"version", "key", "started", "user", "machine", "boot", "drover", "dir", "command", "options", "forks", "commit", "plugins", "gap", "converted"},
	isPlay:   {"play", "batch", "place", "strategy", "hosts", "at"},
	isTask:   {"task", "action", "place", "handler", "once"},
	isInput:  {"task", "play", "host", "nth", "aftermath"},
	isStart:  {"task", "host", "nth", "aftermath"},
	isResult: {"task", "host", "nth", "aftermath"},
	isDone:   {"task", "host", "nth", "aftermath", "step", "status", "at", "took", "delegate", "bridged", "ignored", "rescued", "cut", "withheld"},
	isEnd:    {"ended", "exit"},
}

// sealed appends fields in sealed form, and uses them up. Without a box they are dropped.
func (l line) sealed(box *seal.Box, fields line) line {
	if box == nil || len(fields) == 0 {
		return l
	}
	fields[0] = '{' // for the first field's comma
	return append(box.Append(append(l.name("sealed"), '"'), append(fields, '}')), '"')
}

// object appends a whole record, with each of its fields where [audit] puts it.
func (l line) object(box *seal.Box, kind string, fields map[string]json.RawMessage) line {
	var private line
	l = l.begin(kind)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		// The operands of run are playbooks. That of adhoc could be any text.
		playbooks := name == "operands" && string(fields["command"]) == `"run"`
		if slices.Contains(audit[kind], name) || playbooks {
			l = l.json(name, fields[name])
		} else if name != "is" {
			private = append(append(appendText(append(private, ','), name), ':'), fields[name]...)
		}
	}
	return l.sealed(box, private).end()
}

// fieldsOf returns the fields of a Header or an End, which always encode.
func fieldsOf(v any) (fields map[string]json.RawMessage) {
	encoded, _ := json.Marshal(v)
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

// unseal adds a record's sealed fields to v, if the segment's key is there.
func (r *reader) unseal(sealed string, v any) error {
	if sealed == "" || r.box == nil {
		return nil
	}
	plain, err := r.box.Open(sealed)
	if err != nil || json.Unmarshal(plain, v) != nil {
		return errDamaged
	}
	return nil
}
