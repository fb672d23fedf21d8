package abi

import "time"

// RunLookup begins a call of a lookup, for one use in an expression. Its [Finish]
// has [Finish.Outputs], and may set [Finish.Secret].
//
//abi:host name=lookup
type RunLookup struct {
	Plugin string
	Args   Dict  // the options given by name
	Terms  []any // what to look up
}

// RunInventory begins a call of an inventory, for one source. Its [Finish] has
// [Finish.Hosts] and [Finish.Groups].
//
//abi:host name=inventory
type RunInventory struct {
	Plugin string
	Args   Dict // the keys of the source's file
}

// An InventoryHost is a host that an inventory found.
type InventoryHost struct {
	Name   string
	Groups []string // it is a member of these, which need not be listed themselves
	Vars   Dict     // plain values, never evaluated as templates
}

// An InventoryGroup is a group that an inventory found.
type InventoryGroup struct {
	Name     string
	Children []string // groups
	Vars     Dict     // plain values, never evaluated as templates
}

// RunCallback begins a call of a callback, for one run. The guest takes the run's
// events with [Listen].
//
//abi:host name=callback
type RunCallback struct {
	Plugin string
	Args   Dict
	Check  bool // the run is a check
}

// Listen waits for events, and takes all that have come since the last one.
//
//abi:operation effect=looks
type Listen struct {
	Outcome
	Events  []CallbackEvent
	Dropped int  // events that were lost since the last reply, because too many were waiting
	Ended   bool // the run is over, and these are its last events
}

// A CallbackEvent is one event of a run, with its secrets masked.
type CallbackEvent struct {
	Name string // as in the JSON output, such as task_done
	Time time.Time
	Data Dict // its other fields there
}
