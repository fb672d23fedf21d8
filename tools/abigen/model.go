package main

import (
	"go/token"
	"slices"
)

// A description is what sdk/abi declares.
type description struct {
	decls     []*decl // the messages and all that they hold, in source order
	byName    map[string]*decl
	constants map[string]string // the text of each string constant and error code, by its name in Go
	codes     []member          // of errors
	codecs    map[string]string // the method of Fields for each Go type
}

// A role is the part that a declaration plays.
type role string

// The first four are the words of the directives.
const (
	operation role = "operation"
	helper    role = "helper"
	command   role = "command"
	fromHost  role = "host"
	record    role = "record" // a struct that a message holds
	choice    role = "choice" // a string type that a message holds
)

// A way is the directions in which something travels.
type way uint8

const (
	toHost way = 1 << iota
	toGuest
)

// A decl is one type of sdk/abi.
type decl struct {
	name, wire string
	doc        string
	pos        token.Position
	role       role
	way        way // for an operation, of its request

	fields, reply []field
	members       []member // of a choice

	effect, grant string
	immediate     bool
}

func (d *decl) isMessage() bool { return d.role != record && d.role != choice }

func (d *decl) hasReply() bool { return d.role == operation || d.role == helper }

func (d *decl) allFields() []field { return slices.Concat(d.fields, d.reply) }

type field struct {
	name, wire string
	doc        string
	pos        token.Position
	typ        *typ
	sharesLine bool // it is declared together with the field before it
}

// A member is one value of a choice.
type member struct{ name, wire, doc string }

// A typ is a field's type. It is a scalar, or a decl, or a list of or a pointer to elem.
type typ struct {
	source string // as Go spells it
	*scalar
	decl *decl
	elem *typ
	list bool
}

// A scalar is how each output spells a type that is not made of others.
type scalar struct {
	manual, rust, c string
}

const cValue = "const dr_value *"

var (
	rawBytes = &scalar{"bytes", "Vec<u8>", cValue}
	scalars  = map[string]*scalar{
		"string":        {"string", "String", "const char *"},
		"[]byte":        rawBytes,
		"bool":          {"bool", "bool", "bool "},
		"int":           {"int", "i64", "int64_t "},
		"uint64":        {"int", "u64", "int64_t "},
		"float64":       {"float", "f64", "double "},
		"any":           {"value", "Value", cValue},
		"Dict":          {"dict", "Map", cValue},
		"Handle":        {"handle", "Option<Handle>", cValue},
		"time.Duration": {"duration", "Duration", "int64_t "},
		"time.Time":     {"time", "Option<i64>", "int64_t "},
	}
)
