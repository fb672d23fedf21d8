package review

import (
	"math"
	"strings"

	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// The topics of the sections, in their order.
const (
	failures = iota
	changes
	wholeFiles
	commands
	handlers
	ran
	unknowns
	settled
	harmless
)

type heading struct {
	title, note string
	// foldAbove is how many tasks the section may have before a view that can fold it does.
	foldAbove int
	quiet     bool // it is there for completeness
}

const never = math.MaxInt

var headings = [...]heading{
	failures:   {"Failed", "These hosts were not planned to the end, so the plan cannot be applied.", never, false},
	changes:    {"Certain changes", "Apply lets these steps do this, and nothing else.", never, false},
	wholeFiles: {"Files that several steps edit", "Each diff is from now to the end of the plan.", never, false},
	commands:   {"Will run", "These run with the arguments shown. The plan cannot see all that they do.", never, false},
	handlers:   {"Handlers that would fire", "One that is known only at apply may not fire, and apply lets it do anything.", never, false},
	ran:        {"Ran for this plan", "These have check_mode: false, so they have run already, and apply runs them again.", never, false},
	unknowns:   {"Known only at apply", "Apply lets these steps do anything. What is shown of them is only a forecast.", 10, false},
	settled:    {"Known only at apply, and no change as things are now", "An earlier step may alter that, so apply lets these steps do anything.", 0, true},
	harmless:   {"No change", "These run at apply, but count as no change, as with changed_when: false.", 0, true},
}

func topicOf(s plan.Step) int {
	idle := s.Outlook == plan.NoChange && len(s.Changes) == 0 // changed_when: false hides no write from a reviewer
	switch {
	case s.Kind == plan.Failed:
		return failures
	case s.Handler:
		return handlers
	case idle && s.Kind == plan.AtApply:
		return settled
	case idle:
		return harmless
	case s.Kind == plan.Certain:
		return changes
	case s.Kind == plan.WillRun:
		return commands
	case s.Kind == plan.Ran:
		return ran
	}
	return unknowns
}

func title(s plan.Step) phrase {
	noun := "task"
	if s.Handler {
		noun = "handler"
	}
	return say(noun+" %s (%s, %s)", s.Task, s.Action, s.Place)
}

// verdict says what is known of a step, and for which hosts.
func verdict(s plan.Step, fleet fleet) line {
	words, tint := "known only at apply", output.Unsure
	switch s.Kind {
	case plan.Failed: // its hosts are all named
		why := strings.ReplaceAll(s.Why, "\n  fix: ", "; fix: ")
		return line{phrase: say("failed on %s: %s", output.HostList(s.Hosts, math.MaxInt), why), tint: output.Alarm}
	case plan.Certain:
		words, tint = "certain", output.Plain
	case plan.WillRun:
		words, tint = "will run", output.Changed
	case plan.Ran:
		words, tint = "ran (check_mode: false)", output.Changed
	}
	p := say(words + " on ").then(fleet.name(s.Hosts))
	switch {
	case s.Outlook == plan.WillChange && s.Kind == plan.AtApply:
		p = p.then(say(", and a change as things are now"))
	case s.Outlook == plan.WillChange && s.Kind != plan.Certain:
		p = p.then(say(", and counts as a certain change"))
	case s.Outlook == plan.NoChange && !headings[topicOf(s)].quiet:
		p = p.then(say(", and counts as no change"))
	}
	if s.Why != "" {
		p = p.then(say(": %s", s.Why))
	}
	return line{phrase: p, tint: tint}
}

func stepLines(s plan.Step) (lines []*line) {
	if s.Args != "" {
		lines = append(lines, &line{phrase: say("with %s", s.Args)})
	}
	for _, c := range s.Changes {
		l := changeLine(c)
		if s.Kind != plan.Certain {
			l.phrase = say("forecast: ").then(l.phrase)
		}
		lines = append(lines, l)
	}
	switch {
	case s.Item == "" || len(s.Changes) > 0 && s.Item == s.Changes[0].Path:
	case lines == nil:
		lines = []*line{{phrase: say("item %s", s.Item)}}
	default:
		lines[0].phrase = lines[0].then(say(" (item %s)", s.Item))
	}
	return lines
}

var deeds = map[plan.What]struct {
	words string
	tint  output.Tint
}{
	plan.Create: {"create %s", output.Added},
	plan.Edit:   {"edit %s", output.Changed},
	plan.Mkdir:  {"create folder %s", output.Added},
	plan.Remove: {"remove %s", output.Removed},
	plan.Link:   {"link %s", output.Changed},
	plan.Mode:   {"change the mode of %s", output.Changed},
	plan.Owner:  {"change the owner of %s", output.Changed},
	plan.Times:  {"change the times of %s", output.Changed},
	plan.Run:    {"run %s", output.Changed},
}

func changeLine(c plan.Change) *line {
	p, tint := say("change (%s) %s", string(c.What), c.Path), output.Changed // of a later release's worker
	if deed, ok := deeds[c.What]; ok {
		p, tint = say(deed.words, c.Path), deed.tint
	}
	switch {
	case c.Before != "" && c.After != "":
		p = p.then(say(" from %s to %s", c.Before, c.After))
	case c.Before != "":
		p = p.then(say(", which was %s", c.Before))
	case c.After != "" && c.What == plan.Edit:
		p = p.then(say(" %s", c.After))
	case c.After != "" && (c.What == plan.Create || c.What == plan.Mkdir):
		p = p.then(say(" as %s", c.After))
	case c.After != "":
		p = p.then(say(" to %s", c.After))
	}
	if c.On != "" {
		p = p.then(say(", delegated to %s", c.On))
	}
	if c.Withheld != "" {
		p = p.then(say(" (no diff: %s)", c.Withheld))
	}
	return &line{p, tint, visibleLines(c.Diff)}
}

func origin(r *plan.Review) phrase {
	p := say("Plan")
	if r.ID != "" {
		p = say("Plan %s", r.ID)
	}
	if len(r.Playbooks) > 0 {
		p = p.then(say(" of %s", strings.Join(r.Playbooks, ", ")))
	}
	p = p.then(say(" for " + count(len(r.Hosts), "host")))
	if !r.Made.IsZero() {
		p = p.then(say(", made " + r.Made.UTC().Format("2006-01-02 15:04 UTC")))
	}
	return p
}
