package sdk

import "github.com/drover-run/drover/sdk/abi"

// A Finder is a lookup: it brings values from outside into an expression. Its
// arguments are the options given by name, and terms are the others.
type Finder interface {
	Declarer
	Find(c *Call, terms []any, a *Answer) error
}

// Lookup makes a plugin of the struct T.
func Lookup[T any, P interface {
	*T
	Finder
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Lookup, name, aliases)
}

// An Answer is what a lookup found.
type Answer struct {
	Values []any // usually one for each term
	Secret bool  // the host masks their text wherever the run would show it
}

func runLookup(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunLookup
	must(start.Read(&m))
	var a Answer
	f.Err = bind(abi.Lookup, m.Plugin, m.Args).(Finder).Find(c, m.Terms, &a)
	f.Outputs, f.Secret = a.Values, a.Secret
}
