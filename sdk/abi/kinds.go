package abi

import "time"

// RunLookup begins a call of a lookup, for one use in an expression. Its [Finish]
// has Outputs, and may set Secret.
type RunLookup struct {
	Plugin string
	Args   Dict  // the options given by name
	Terms  []any // what to look up
}

// MessageName implements [Named].
func (*RunLookup) MessageName() string { return "lookup" }

// Fields implements [Message].
func (m *RunLookup) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
	f.Values("terms", &m.Terms)
}

// RunInventory begins a call of an inventory, for one source. Its [Finish] has
// Hosts and Groups.
type RunInventory struct {
	Plugin string
	Args   Dict // the keys of the source's file
}

// MessageName implements [Named].
func (*RunInventory) MessageName() string { return "inventory" }

// Fields implements [Message].
func (m *RunInventory) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
}

// An InventoryHost is a host that an inventory found.
type InventoryHost struct {
	Name   string
	Groups []string // it is a member of these, which need not be listed themselves
	Vars   Dict     // plain values, never evaluated as templates
}

// Fields implements [Message].
func (m *InventoryHost) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.Strings("groups", &m.Groups)
	f.Dict("vars", &m.Vars)
}

// An InventoryGroup is a group that an inventory found.
type InventoryGroup struct {
	Name     string
	Children []string // groups
	Vars     Dict     // plain values, never evaluated as templates
}

// Fields implements [Message].
func (m *InventoryGroup) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.Strings("children", &m.Children)
	f.Dict("vars", &m.Vars)
}

// RunCallback begins a call of a callback, for one run. The guest takes the run's
// events with [Listen].
type RunCallback struct {
	Plugin string
	Args   Dict
	Check  bool // the run is a check
}

// MessageName implements [Named].
func (*RunCallback) MessageName() string { return "callback" }

// Fields implements [Message].
func (m *RunCallback) Fields(f *Fields) {
	f.String("plugin", &m.Plugin)
	f.Dict("args", &m.Args)
	f.Bool("check", &m.Check)
}

// Listen waits for events, and takes all that have come since the last one.
type Listen struct {
	Outcome
	Events  []CallbackEvent
	Dropped int  // events that were lost since the last reply, because too many were waiting
	Ended   bool // the run is over, and these are its last events
}

// MessageName implements [Named].
func (*Listen) MessageName() string { return "listen" }

// Effect implements [Op].
func (*Listen) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Listen) Fields(f *Fields) {
	f.Reply()
	Structs(f, "events", &m.Events)
	f.Int("dropped", &m.Dropped)
	f.Bool("ended", &m.Ended)
}

// A CallbackEvent is one event of a run, with its secrets masked.
type CallbackEvent struct {
	Name string // as in the JSON output, such as task_done
	Time time.Time
	Data Dict // its other fields there
}

// Fields implements [Message].
func (m *CallbackEvent) Fields(f *Fields) {
	f.String("name", &m.Name)
	f.Time("time", &m.Time)
	f.Dict("data", &m.Data)
}
