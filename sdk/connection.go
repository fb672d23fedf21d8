package sdk

import "github.com/drover-run/drover/sdk/abi"

// A Connector is a connection: it decides how to reach a host. Its arguments
// come from the host's variables, as [Arg.From] says. Connect asks the host to
// open a session, as with [abi.OpenProcess], and returns its handle. Or it carries
// the session itself, in a loop around [abi.Accept], and returns only on an error.
type Connector interface {
	Declarer
	Connect(c *Call) (session abi.Handle, err error)
}

// Connection makes a plugin of the struct T.
func Connection[T any, P interface {
	*T
	Connector
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Connection, name, aliases)
}

func runConnection(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunConnection
	must(start.Read(&m))
	f.Session, f.Err = bind(abi.Connection, m.Plugin, m.Args).(Connector).Connect(c)
}
