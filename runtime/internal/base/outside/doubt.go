package outside

import "context"

// A Doubt says why something may be otherwise when a plan is applied. The zero Doubt is
// none. As an error, it is that of reading a value which is [Unknown].
type Doubt struct {
	Grade Grade
	Why   string // goes on from "it depends on"
}

// A Grade is how little is known.
type Grade uint8

// The grades, from the most that can be known to the least.
const (
	Firm      Grade = iota
	Unsettled       // what a task asks for is known, but its target may be different by then
	Guessed         // it is what it would be if the guesses before it came true
	Unknown
)

// CheckMode is met by whatever reads ansible_check_mode while a plan is made.
var CheckMode = Doubt{Firm, "ansible_check_mode"}

func (d Doubt) Error() string { return "it depends on " + d.Why + ", which is known only at apply" }

// Or returns the graver of two doubts, or else d.
func (d Doubt) Or(other Doubt) Doubt {
	if other.Grade > d.Grade {
		return other
	}
	return d
}

// Meet tells the context's [Recorder] that what is being evaluated rests on something doubtful.
func Meet(ctx context.Context, d Doubt) {
	if r, ok := ctx.Value(RecorderKey{}).(interface{ Meet(Doubt) }); ok {
		r.Meet(d)
	}
}
