package output

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// brief has the shape of Ansible's minimal callback, which ad hoc commands use,
// or of its oneline. Scripts read both.
type brief struct {
	format
	oneLine bool
}

func (p *brief) Print(e event.Event) {
	switch e := e.(type) {
	case event.ItemDone:
		p.printDiff(e.Result)
	case event.Output:
		p.output(e)
	case event.TaskDone:
		p.printDiff(e.Result)
		if !steers(e.Result) {
			p.result(e.Result)
		}
	case event.Halted:
		p.halted(e)
	case event.Decision:
		p.decision(e)
	case event.Account:
		p.account(e)
	case event.Message:
		p.screen.Message(e, p.settings.Verbosity)
	}
}

func (p *brief) printDiff(r event.Result) {
	for _, line := range p.diff(r) {
		p.screen.line(line)
	}
}

func (p *brief) result(r event.Result) {
	word, tint := "SUCCESS", green
	switch r.Status {
	case event.Skipped:
		p.screen.line(span{cyan, r.Host + " | SKIPPED"})
		return
	case event.Changed:
		word, tint = "CHANGED", yellow
	case event.Failed:
		word, tint = "FAILED", red
	case event.Unreachable:
		word, tint = "UNREACHABLE", alarm
	}
	text := r.Host + " | " + word
	if isCommand(r) {
		text += p.commandOutput(r.Values)
	} else {
		if failed(r) {
			text += "!"
		}
		text += p.otherOutput(r)
	}
	p.screen.line(span{tint, text})
}

// isCommand reports whether a result is best shown as what a command printed.
func isCommand(r event.Result) bool {
	return r.Task.Traits.Has(trait.PrintsCommand) &&
		r.Status != event.Unreachable && !r.NoLog && (failed(r) || !r.Values.Has("ansible_job_id"))
}

func (p *brief) commandOutput(values value.Dict) string {
	text := func(key, absent string) string {
		if v := values.At(key); v != nil {
			return value.Str(v)
		}
		return absent
	}
	rc, stdout, stderr := " | rc="+text("rc", "-1"), text("stdout", ""), text("stderr", "")
	if !p.oneLine {
		return rc + " >>\n" + stdout + stderr + text("msg", "")
	}
	if stderr != "" {
		stdout += " (stderr) " + stderr
	}
	return rc + " | (stdout) " + strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(stdout)
}

func (p *brief) otherOutput(r event.Result) string {
	switch {
	case !p.oneLine:
		return " => " + p.values(r, true)
	case r.Status == event.Unreachable:
		return ": " + strings.ReplaceAll(value.Str(r.Values.At("msg")), "\n", " ")
	case r.Show:
		return " => " + squeezed(visible(r, p.settings.Verbosity), 4)
	}
	return " => " + squeezed(visible(r, p.settings.Verbosity), 0)
}

// A Tree keeps each host's last result as JSON, in a file named after the host.
type Tree struct {
	Dir    string
	Screen *Screen // for warnings
}

// Print implements [Printer].
func (t Tree) Print(e event.Event) {
	done, ok := e.(event.TaskDone)
	if !ok || done.Status == event.Skipped {
		return
	}
	// An inventory may call a host anything, "../x" included.
	path := filepath.Join(t.Dir, strings.ReplaceAll(done.Host, "/", "%2F"))
	if err := os.WriteFile(path, []byte(toJSON(visible(done.Result, 0), 0)), 0o600); err != nil {
		t.Screen.Warn("cannot keep the result of " + done.Host + ": " + err.Error())
	}
}
