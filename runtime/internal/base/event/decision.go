package event

import (
	"cmp"
	"fmt"
	"strings"
)

// A Decision is one that a strategy made, or that the run made on its behalf.
type Decision struct {
	Strategy string
	Kind     string // one of the constants below, or a word of the strategy's own
	Text     string
	Hosts    []string // those that it is about
}

// The kinds of decision that the run itself tells of.
const (
	DecisionAdvance    = "advance" // hosts go on to a task, or to the end
	DecisionHandler    = "handler" // Text is its name
	DecisionHold       = "hold"
	DecisionRetry      = "retry"
	DecisionFail       = "fail"
	DecisionAsk        = "ask"
	DecisionMark       = "mark" // Text is the mark
	DecisionStop       = "stop"
	DecisionRolledBack = "rolled_back" // a stop, after which the run cannot succeed
	DecisionStatus     = "status"      // only in a journal: the event is a [Message]
)

// Untouched stands for the mark of a host that has none.
const Untouched = "untouched"

// An Account ends a play whose strategy has marked hosts, and says what became of each.
type Account struct {
	Strategy string
	Marks    []Marked // in the order of their first hosts
}

// Marked is the hosts that have one mark.
type Marked struct {
	As    string
	Hosts []string
}

// AccountOf groups hosts by their marks.
func AccountOf(strategy string, hosts []string, marks map[string]string) Account {
	account, place := Account{Strategy: strategy}, map[string]int{}
	for _, host := range hosts {
		as := cmp.Or(marks[host], Untouched)
		if _, known := place[as]; !known {
			place[as], account.Marks = len(account.Marks), append(account.Marks, Marked{As: as})
		}
		group := &account.Marks[place[as]]
		group.Hosts = append(group.Hosts, host)
	}
	return account
}

// Notable reports whether d says more than the events that go with it: the tasks that
// follow, or the reason why the play was halted.
func (d Decision) Notable() bool {
	switch d.Kind {
	case DecisionAdvance, DecisionHandler, DecisionStop, DecisionRolledBack:
		return false
	}
	return true
}

// String gives it as "rolling: wave: number 2 (web2, web3)".
func (d Decision) String() string { return d.Strategy + ": " + d.Summary() }

// Summary is String without the strategy.
func (d Decision) Summary() string {
	text := d.Kind
	if d.Text != "" {
		text += ": " + d.Text
	}
	if len(d.Hosts) > 0 {
		text += " (" + someOf(d.Hosts, 10) + ")"
	}
	return text
}

// String gives it as "2 updated: web1, web2".
func (m Marked) String() string {
	return fmt.Sprintf("%d %s: %s", len(m.Hosts), m.As, someOf(m.Hosts, 100))
}

func someOf(hosts []string, most int) string {
	if len(hosts) <= most {
		return strings.Join(hosts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(hosts[:most], ", "), len(hosts)-most)
}
