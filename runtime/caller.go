package runtime

import (
	"io"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// A Caller is the live side of a run: who hears of it, answers it and stops it. The zero
// Caller hears nothing and answers nothing. The run waits for each function.
type Caller struct {
	// Secrets are variables that beat the request's, and are masked as vault values are.
	Secrets map[string]string

	// Events is called with one event at a time, in order.
	Events func(Event)
	// Log, if set, takes from Events the messages that are not part of a play: those about
	// loading, plugins and the journal. Any goroutine may call it.
	Log func(Message)
	// Stderr takes what password programs and inventory scripts tell the user.
	Stderr io.Writer
	// Stdout, if set, lets a Python callback that stdout_callback names run, and takes its
	// output. Otherwise what Python callbacks print goes to Stderr.
	Stdout io.Writer

	// Loaded is called when the inventory has been read, and no playbook yet. Its error
	// ends the run.
	Loaded func(Loaded) error
	// Started is called just before the first play.
	Started func(Started)
	// Closing Stop lets running tasks finish and starts no other. To kill them too,
	// cancel the context.
	Stop <-chan struct{}

	// Prompter answers prompts, pauses, a strategy's questions, and a resume's request for consent.
	Prompter Prompter
	// Passwords answers when a setting says to ask for a login, become or vault password.
	Passwords Prompter
}

// A Prompter has the method
//
//	Ask(ctx context.Context, question string, echo bool) (answer string, err error)
//
// which several goroutines may call at once. Without echo, the answer is a secret.
type Prompter = prompt.Prompter

// ErrNobody is a Prompter's error for a question that nobody is there to answer.
var ErrNobody = prompt.ErrNoTerminal

// Loaded is what is known of a run before its playbooks are read.
type Loaded struct {
	Request Request // in a resumed run, with what it takes over from the journal
	Hosts   int     // in the whole inventory
	Mask    Mask    // the run's, which learns each secret as the run meets it
}

// Started says how a run can be resumed.
type Started struct {
	ID   string // of its journal; "" if it has none
	Plan string // the id of the plan, for [Project.Apply]
	// Unresumable says why the journal holds too little for that, if it does.
	Unresumable error
	// Needs names the variables that a resume must be given again, since no file holds them.
	Needs []string
}

// A Mask hides secrets. The zero Mask knows none.
type Mask struct{ set *secret.Set }

// NewMask returns a Mask of secrets that a program has by itself.
func NewMask(secrets ...string) Mask {
	m := Mask{new(secret.Set)}
	for _, text := range secrets {
		m.set.Add(text)
	}
	return m
}

// Text returns text with asterisks for each secret, and for each line of one.
func (m Mask) Text(text string) string { return m.set.Text(text) }

// Result is Text for all the values of a task's result, and says whether it found a secret.
func (m Mask) Result(values Dict) (masked Dict, found bool) { return m.set.Result(values) }

// complete returns c with its Events and Log in a form that any goroutine may call.
func (c Caller) complete() Caller {
	var one sync.Mutex
	events := c.Events
	emit := func(e Event) {
		if events != nil {
			one.Lock()
			defer one.Unlock()
			events(e)
		}
	}
	if c.Events = emit; c.Log == nil {
		c.Log = func(m Message) { emit(m) }
	}
	if c.Prompter == nil {
		c.Prompter = prompt.Nobody{}
	}
	return c
}

func (c Caller) warn(text string)   { c.Log(Message{Level: Warning, Text: text}) }
func (c Caller) notice(text string) { c.Log(Message{Level: Notice, Text: text}) }
