package output

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/event"
)

// A Printer shows events, which it takes one at a time.
type Printer interface{ Print(event.Event) }

// NewPrinter returns the Printer that settings ask for. Check says that the whole
// run is in check mode.
func NewPrinter(screen *Screen, settings *config.Settings, check bool) Printer {
	style := config.ShortName(settings.StdoutCallback)
	f := format{screen, settings, settings.ResultFormat == "yaml" || style == "yaml"}
	switch style {
	case "minimal":
		return &brief{format: f}
	case "oneline":
		return &brief{format: f, oneLine: true}
	}
	return &full{format: f, check: check, running: map[string]bool{}, itemFailed: map[string]bool{}}
}

// full has the shape of Ansible's default callback.
type full struct {
	format
	check bool

	begun      bool
	step       string // of the last banner
	bannered   bool
	running    map[string]bool // by host
	itemFailed map[string]bool // by host, in its current task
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
		p.task(e)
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
	case event.Message:
		p.screen.Message(e, p.settings.Verbosity)
	case event.Recap:
		p.recap(e)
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
	if p.settings.Verbosity > 1 {
		p.path(t)
	}
}

func (p *full) path(t *event.Task) {
	if t.Pos.File != "" {
		p.screen.line(span{grey, "task path: " + t.Pos.String()})
	}
}

func who(r event.Result) string {
	if r.Delegate != "" && r.Delegate != r.Host {
		return "[" + r.Host + " -> " + r.Delegate + "]"
	}
	return "[" + r.Host + "]"
}

func failed(r event.Result) bool { return r.Status == event.Failed || r.Status == event.Unreachable }

// steers reports whether a result only says that a task which directs the run did so.
func steers(r event.Result) bool {
	action := r.Task.Action
	return r.Status == event.OK && (action == "meta" || action == "include_tasks" || action == "include_role")
}

func (p *full) hidden(r event.Result) bool {
	return steers(r) || r.Status == event.OK && !p.settings.DisplayOK || r.Status == event.Skipped && !p.settings.DisplaySkipped
}

func (p *full) item(e event.ItemDone) {
	if p.hidden(e.Result) {
		return
	}
	label := "(item=" + value.Str(e.Label) + ")"
	if e.NoLog {
		label = "(item=(censored due to no_log))"
	}
	switch {
	case failed(e.Result):
		p.itemFailed[e.Host] = true
		p.failure(e.Result, "failed: "+who(e.Result)+" "+label)
	case e.Status == event.Skipped:
		p.success(e.Result, " => "+label+" ")
	default:
		p.success(e.Result, " => "+label)
	}
}

func (p *full) task(e event.TaskDone) {
	told := p.itemFailed[e.Host]
	delete(p.itemFailed, e.Host)
	delete(p.running, e.Host)
	p.job(e.Result)
	switch {
	case e.Status == event.Unreachable:
		p.failure(e.Result, "fatal: "+who(e.Result)+": UNREACHABLE!")
	case e.Status == event.Failed && !told:
		p.failure(e.Result, "fatal: "+who(e.Result)+": FAILED!")
	case e.Status == event.Failed || p.hidden(e.Result):
	case !e.Looped || e.Status == event.Skipped:
		p.success(e.Result, "")
	}
	if e.Ignored {
		p.screen.line(span{cyan, "...ignoring"})
	}
}

func (p *full) success(r event.Result, item string) {
	p.heading(r.Task)
	p.diff(r)
	word, tint := "ok: ", green
	switch r.Status {
	case event.Changed:
		word, tint = "changed: ", yellow
	case event.Skipped:
		word, tint, r.Delegate = "skipping: ", cyan, ""
	}
	text := word + who(r) + item
	// A host's facts are long, and nobody who adds one -v is asking for them.
	if r.Show || p.settings.Verbosity > 0 && (r.Task.Action != "gather_facts" || p.settings.Verbosity > 2) {
		text += " => " + p.values(r, r.Show)
	}
	p.screen.line(span{tint, text})
}

func (p *full) failure(r event.Result, lead string) {
	p.heading(r.Task)
	// Without its values, the place is all that tells one censored task from another.
	if p.settings.Verbosity <= 1 && (r.NoLog || p.settings.ShowTaskPathOnFailure) {
		p.path(r.Task)
	}
	line := span{red, lead + " => " + p.values(r, r.Show)}
	if r.Status == event.Unreachable {
		line.colour = alarm
	}
	if p.settings.DisplayFailedStderr {
		p.screen.errorLine(line)
	} else {
		p.screen.line(line)
	}
}

func (p *full) retry(e event.Retry) {
	p.heading(e.Task)
	if e.Job != "" {
		p.screen.line(span{grey, "ASYNC POLL on " + e.Host + ": jid=" + e.Job + " started=True finished=False"})
		return
	}
	text := fmt.Sprintf("FAILED - RETRYING: %s: %s (%d retries left).", who(e.Result), e.Task.Name, e.Left)
	if p.settings.Verbosity > 1 {
		text += "Result was: " + p.values(e.Result, false)
	}
	p.screen.line(span{grey, text})
}

// job tells the end of an async job that was waited for.
func (p *full) job(r event.Result) {
	id, isJob := r.Values.At("ansible_job_id").(string)
	if !isJob || r.Task.Action == "async_status" || !value.Truthy(r.Values.At("finished")) {
		return
	}
	word := "OK"
	if failed(r) {
		word = "FAILED"
	}
	p.heading(r.Task)
	p.screen.line(span{grey, "ASYNC " + word + " on " + r.Host + ": jid=" + id})
}

func (p *full) included(e event.Included) {
	text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ")
	if e.Looped {
		text += " => (item=" + value.Str(e.Label) + ")"
	}
	if p.settings.DisplayOK {
		p.heading(e.Task)
	}
	p.screen.line(span{cyan, text})
}

func (p *full) recap(e event.Recap) {
	p.screen.banner("PLAY RECAP")
	for _, t := range e.Hosts {
		p.screen.line(recapLine(t)...)
	}
	p.screen.Println("")
	if p.settings.ShowCustomStats && e.Stats.Len() > 0 {
		p.stats(e.Stats)
	}
	if p.marker() != "" {
		p.screen.banner("DRY RUN")
	}
	if p.settings.Verbosity > 1 {
		p.screen.line(span{grey, fmt.Sprintf("%d handshakes, %d round trips", e.Handshakes, e.RoundTrips)})
	}
}

func recapLine(t event.Tally) []span {
	host := span{green, fmt.Sprintf("%-26s", t.Host)}
	if t.Failed+t.Unreachable > 0 {
		host.colour = red
	} else if t.Changed > 0 {
		host.colour = yellow
	}
	line := []span{host, {plain, " :"}}
	for _, c := range []struct {
		name   string
		count  int
		colour colour
	}{
		{"ok", t.OK, green}, {"changed", t.Changed, yellow}, {"unreachable", t.Unreachable, alarm}, {"failed", t.Failed, red},
		{"skipped", t.Skipped, cyan}, {"rescued", t.Rescued, green}, {"ignored", t.Ignored, magenta},
	} {
		if c.count == 0 {
			c.colour = plain
		}
		line = append(line, span{plain, " "}, span{c.colour, fmt.Sprintf("%s=%-4d", c.name, c.count)})
	}
	return line
}
