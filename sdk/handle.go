package sdk

import "github.com/drover-run/drover/sdk/abi"

var handlers = map[string]body{}

// Handle has work take every call that begins with the named message, such as "describe" or
// "action", in place of the registered plugins. Work reads start, and fills in f. It is for a
// module that learns what its plugins are as it runs, such as an interpreter.
func Handle(message string, work func(c *Call, start abi.Envelope, f *abi.Finish)) {
	handlers[message] = work
}

// Send gives the host a message that gets no reply, such as [abi.Log].
func (c *Call) Send(m abi.Named) { c.send(m) }
