package abi

// A call begins with one of the host's messages in this file, and ends with the
// guest's [Finish] or the host's [Cancel].

// Describe asks for the module's [Manifest].
// The guest finishes the call before it returns.
//
//abi:host
type Describe struct {
	// Script is only for drover's own interpreter, each instance of which is first sent the
	// script that it is to run. File names the script in errors.
	Script string `abi:",bytes"`
	File   string
}

// RunAction begins a call of an action, for one task on one host. Its [Finish] has
// [Finish.Result].
//
//abi:host name=action
type RunAction struct {
	Plugin      string
	Args        Dict
	Host        string // its name
	Check, Diff bool   // the task is in check mode; the operator wants differences
	Become      bool   // operations run as another user than the one logged in
	Windows     bool   // the target is of the platform [Windows]
	Verbosity   int    // how many times -v was given
	Plan        bool   // changes are only recorded, and later looks at files see them: see [Foresee]
}

// RunStrategy begins a call of a strategy, for one batch of hosts. From here on
// a host is its index in Hosts. The play's other hosts have the indexes after those,
// in the play's order: first the Earlier, then the Later.
//
//abi:host name=strategy
type RunStrategy struct {
	Plugin string
	Args   Dict // the play's strategy_options
	Hosts  []string
	Forks  int
	Check  bool // the play is a check

	Batch   int  // this one's number, from 1
	Batches int  // how many the play has
	Earlier int  // how many hosts the batches before this one have
	Later   int  // how many hosts the batches after this one have
	Resumed bool // the run goes on from an earlier one
}

// RunConnection begins a call of a connection, for one session.
// Its [Finish] has [Finish.Session].
//
//abi:host name=connection
type RunConnection struct {
	Plugin string
	Args   Dict
}

// RunFilter applies a filter to each of Inputs. The guest finishes the call, with
// [Finish.Outputs], before it returns.
//
//abi:host name=filter
type RunFilter struct {
	Plugin string
	Args   Dict
	Inputs []any // one value, or a whole list when the filter is used in map
}

// Cancel tells the guest to forget a call. Nothing more will come for it, and what
// the guest submits for it is dropped.
//
//abi:host
type Cancel struct{}

// Finish is a call's last message. It sets the fields for the call's kind, or Err, or
// for a failed action both. Operations that are still pending are cancelled, so without
// Err none may be submitted in the same delivery.
//
//abi:command
type Finish struct {
	Manifest *Manifest        // for [Describe]
	Result   Dict             // an action's; a handle in it becomes its content
	Outputs  []any            // a filter's, one for each input; or a lookup's
	Secret   bool             // the lookup's Outputs are secret
	Hosts    []InventoryHost  // an inventory's
	Groups   []InventoryGroup // an inventory's
	Session  Handle           // a connection's
	Err      error            `abi:"error"`
}

// A Level is how much a [Log] line matters.
type Level string

// The levels of a log line.
const (
	Detail  Level = "detail" // shown only with -v
	Notice  Level = "notice"
	Warning Level = "warning"
)

// Log shows a line to the operator, under the plugin's name.
//
//abi:command
type Log struct {
	Level Level
	Text  string
}
