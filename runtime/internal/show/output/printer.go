package output

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// A Printer shows events, which it takes one at a time.
type Printer interface{ Print(event.Event) }

// A Finisher is a Printer with something left to do when the run is over.
type Finisher interface {
	Printer
	Finish(exitCode int) error
}

// NewPrinter returns the Printer that settings ask for. Check says that the whole
// run is in check mode.
func NewPrinter(screen *Screen, settings *config.Settings, check bool) Printer {
	style := config.ShortName(settings.StdoutCallback)
	f := format{screen, settings, settings.ResultFormat == "yaml" || style == "yaml"}
	switch style {
	case "json":
		screen.reserve()
		return &document{aside: aside{f}}
	case "minimal":
		return &brief{format: f}
	case "oneline":
		return &brief{format: f, oneLine: true}
	}
	p := &full{format: f, check: check, running: map[string]bool{}, itemFailed: map[string]bool{}}
	p.say = func(r event.Result, m remark) { p.print(r.Task, who(r), m) }
	return p
}

// NewAside returns the Printer of a run whose standard output a Python callback makes.
func NewAside(screen *Screen, settings *config.Settings) Printer {
	screen.reserve()
	return aside{format{screen: screen, settings: settings}}
}

// full has the shape of Ansible's default callback.
type full struct {
	format
	check bool
	say   func(event.Result, remark)
	// forReading lays failures out for people, and not as scripts know them.
	forReading bool

	begun      bool
	step       string // of the last banner
	bannered   bool
	running    map[string]bool // by host
	itemFailed map[string]bool // by host, in its current task
}

// A remark is what there is to say of a result, apart from whose it is.
type remark struct {
	before     []span // whole lines
	colour     colour
	lead, tail string // around the host's name
	failure    string // if it is one: what equal failures have in common
}

func (p *full) print(t *event.Task, who string, m remark) {
	p.heading(t)
	for _, line := range m.before {
		p.screen.line(line)
	}
	if line := (span{m.colour, m.lead + who + m.tail}); m.failure != "" && p.settings.DisplayFailedStderr {
		p.screen.errorLine(line)
	} else {
		p.screen.line(line)
	}
}

func (p *full) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		p.play(e)
	case event.TaskStart:
		// While another task runs its results are still to come, so this one's
		// banner waits for its own.
		if len(p.running) == 0 && p.settings.DisplayOK && p.settings.DisplaySkipped {
			p.heading(e.Task)
		}
		p.running[e.Host] = true
	case event.ItemDone:
		p.item(e)
	case event.TaskDone:
		p.job(e.Result)
		p.task(e)
		if e.Ignored {
			p.screen.line(span{cyan, "...ignoring"})
		}
	case event.Output:
		p.heading(e.Task)
		p.output(e)
	case event.Retry:
		p.retry(e)
	case event.Included:
		p.included(e)
	case event.Notified:
		if p.settings.Verbosity > 1 {
			p.screen.Println("NOTIFIED HANDLER " + e.Handler + " for " + e.Host)
		}
	case event.Halted:
		p.screen.banner("NO MORE HOSTS LEFT")
		p.halted(e)
	case event.Decision:
		if p.decision(e) {
			p.bannered = false
		}
	case event.Account:
		p.screen.banner("ROLLOUT")
		p.account(e)
	case event.Message:
		if e.Level == event.Detail && e.From == "" && p.settings.Verbosity > 0 {
			p.screen.Println(e.Text) // among the results that it explains
			return
		}
		p.screen.Message(e, p.settings.Verbosity)
	case event.Recap:
		p.recap(e, p.tallies)
	}
}

func (p *full) marker() string {
	if p.check && p.settings.CheckModeMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

func (p *full) play(e event.PlayStart) {
	if !p.begun && p.marker() != "" {
		p.screen.banner("DRY RUN")
	}
	p.begun, p.bannered = true, false
	clear(p.running)
	title := "PLAY"
	if name := strings.TrimSpace(e.Name); name != "" {
		title += " [" + name + "]"
	}
	p.screen.banner(title + p.marker())
	if len(e.Hosts) == 0 {
		p.screen.line(span{cyan, "skipping: no hosts matched"})
	}
}

func (p *full) heading(t *event.Task) {
	if p.bannered && t.Step == p.step {
		return
	}
	p.step, p.bannered = t.Step, true
	kind := "TASK"
	if t.Handler {
		kind = "RUNNING HANDLER"
	}
	marks := p.marker()
	if t.Bridged {
		marks += " [BRIDGED]"
	}
	p.screen.banner(kind + " [" + strings.TrimSpace(t.Name) + "]" + marks)
	if p.settings.Verbosity > 1 && t.Pos.File != "" {
		p.screen.line(path(t))
	}
}

func path(t *event.Task) span { return span{grey, "task path: " + t.Pos.String()} }

func who(r event.Result) string {
	if r.Delegate != "" && r.Delegate != r.Host {
		return "[" + r.Host + " -> " + r.Delegate + "]"
	}
	return "[" + r.Host + "]"
}

func failed(r event.Result) bool { return r.Status == event.Failed || r.Status == event.Unreachable }

// steers reports whether a result only says that a task which directs the run did so.
func steers(r event.Result) bool {
	return r.Status == event.OK && r.Task.Traits.Has(trait.Directs)
}

func (p *full) hidden(r event.Result) bool {
	return steers(r) || r.Status == event.OK && !p.settings.DisplayOK || r.Status == event.Skipped && !p.settings.DisplaySkipped
}

func itemLabel(e event.ItemDone) string { return "(item=" + itemName(e) + ")" }

func itemName(e event.ItemDone) string {
	if e.NoLog {
		return "(censored due to no_log)"
	}
	return value.Str(e.Label)
}

func (p *full) item(e event.ItemDone) {
	if p.hidden(e.Result) {
		return
	}
	switch {
	case failed(e.Result):
		p.itemFailed[e.Host] = true
		p.failure(e.Result, "failed: ", " "+itemLabel(e))
	case e.Status == event.Skipped:
		p.success(e.Result, " => "+itemLabel(e)+" ")
	default:
		p.success(e.Result, " => (item="+itemName(e)+")")
	}
}

func (p *full) task(e event.TaskDone) {
	told := p.itemFailed[e.Host]
	delete(p.itemFailed, e.Host)
	delete(p.running, e.Host)
	switch {
	case e.Status == event.Unreachable:
		p.failure(e.Result, "fatal: ", ": UNREACHABLE!")
	case e.Status == event.Failed && !told:
		p.failure(e.Result, "fatal: ", ": FAILED!")
	case e.Status == event.Failed || p.hidden(e.Result):
	case !e.Looped || e.Status == event.Skipped:
		p.success(e.Result, "")
	}
	if said, ok := e.Values.At("msg").(string); ok && e.Task.Traits.Has(trait.Steers) && !failed(e.Result) && p.settings.Verbosity > 1 {
		p.screen.line(span{plain, "META: " + said})
	}
}

func (p *full) success(r event.Result, item string) {
	m := remark{before: p.diff(r), colour: tints[r.Status], lead: r.Status.String() + ": ", tail: item}
	if r.Status == event.Skipped {
		m.lead, r.Delegate = "skipping: ", ""
	}
	// A host's facts are long, and nobody who adds one -v is asking for them.
	if r.Show || p.settings.Verbosity > 0 && (!r.Task.Traits.Has(trait.RunsFactModules) || p.settings.Verbosity > 2) {
		m.tail += " => " + p.values(r, r.Show)
	}
	p.say(r, m)
}

func (p *full) failure(r event.Result, lead, tail string) {
	m := remark{colour: tints[r.Status], lead: lead}
	// Without its values, the place is all that tells one censored task from another.
	if p.settings.Verbosity <= 1 && r.Task.Pos.File != "" && (r.NoLog || p.settings.ShowTaskPathOnFailure || p.forReading) {
		m.before = []span{path(r.Task)}
	}
	if p.forReading {
		values := readable(visible(r, p.settings.Verbosity))
		m.tail, m.failure = tail+" => "+toYAML(values), tail+toJSON(values.Delete("start", "end", "delta"), 0)
	} else {
		m.tail = tail + " => " + p.values(r, r.Show)
		m.failure = m.tail
	}
	p.say(r, m)
}

func (p *full) retry(e event.Retry) {
	if e.Job != "" {
		p.heading(e.Task)
		p.screen.line(span{grey, "ASYNC POLL on " + e.Host + ": jid=" + e.Job + " started=True finished=False"})
		return
	}
	m := remark{colour: grey, lead: "FAILED - RETRYING: ", tail: fmt.Sprintf(": %s (%d retries left).", e.Task.Name, e.Left)}
	if p.settings.Verbosity > 1 {
		m.tail += "Result was: " + p.values(e.Result, false)
	}
	p.say(e.Result, m)
}

// job tells the end of an async job that was waited for.
func (p *full) job(r event.Result) {
	id, isJob := r.Values.At("ansible_job_id").(string)
	if !isJob || r.Task.Traits.Has(trait.ReportsJob) || !value.Truthy(r.Values.At("finished")) {
		return
	}
	word := "OK"
	if failed(r) {
		word = "FAILED"
	}
	p.heading(r.Task)
	p.screen.line(span{grey, "ASYNC " + word + " on " + r.Host + ": jid=" + id})
}

func includedItem(e event.Included) string {
	if !e.Looped {
		return ""
	}
	return " => (item=" + value.Str(e.Label) + ")"
}

func (p *full) included(e event.Included) {
	if !p.settings.DisplayIncluded {
		return
	}
	text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ") + includedItem(e)
	if p.settings.DisplayOK {
		p.heading(e.Task)
	}
	p.screen.line(span{cyan, text})
}

func (p *full) tallies(hosts []event.Tally) {
	for _, t := range hosts {
		p.screen.line(recapLine(t, true)...)
	}
}

func (p *full) recap(e event.Recap, tallies func([]event.Tally)) {
	p.screen.banner("PLAY RECAP")
	tallies(e.Hosts)
	p.screen.Println("")
	if p.settings.ShowCustomStats && e.Stats.Len() > 0 {
		p.stats(e.Stats)
	}
	if p.marker() != "" {
		p.screen.banner("DRY RUN")
	}
	if p.settings.Verbosity > 1 {
		p.screen.line(span{grey, traffic(e)})
	}
}

const recapNameWidth = 26

var countTints = map[string]colour{
	"ok": green, "changed": yellow, "unreachable": alarm, "failed": red, "skipped": cyan, "rescued": green, "ignored": magenta,
}

func recapLine(t event.Tally, zeros bool) []span {
	host := span{green, fmt.Sprintf("%-*s", recapNameWidth, t.Host)}
	if t.Failed+t.Unreachable > 0 {
		host.colour = red
	} else if t.Changed > 0 {
		host.colour = yellow
	}
	line := []span{host, {plain, " :"}}
	for _, c := range t.Counts() {
		if c.N > 0 {
			line = append(line, span{plain, " "}, span{countTints[c.Name], c.String()})
		} else if zeros {
			line = append(line, span{plain, " " + c.String()})
		}
	}
	return line
}
