package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// format is what every shape of output has in common.
type format struct {
	screen   *Screen
	settings *config.Settings
	yaml     bool
}

// visible returns a result's values without those that its line already tells.
func visible(r event.Result, verbosity int) value.Dict {
	values := r.Values.Delete("failed", "skipped", "warnings", "deprecations", "exception")
	if verbosity < 3 {
		values = values.Delete("invocation", "diff")
	}
	if !r.Task.Traits.Has(trait.Shows) || r.NoLog {
		return values
	}
	if msg, ok := values.Get("msg"); ok {
		return value.DictOf("msg", msg)
	}
	return values.Delete("changed", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop")
}

// values returns a result as text, spread over lines if it is there to be read.
func (f format) values(r event.Result, spread bool) string {
	values := visible(r, f.settings.Verbosity)
	if f.yaml {
		return toYAML(values)
	}
	if spread || f.settings.Verbosity > 2 {
		return toJSON(values, 4)
	}
	return toJSON(values, 0)
}

func toYAML(values value.Dict) string {
	text, err := yamldata.Encode(values, yamldata.Options{Indent: 4, Width: -1, SortKeys: true, Literal: true})
	if err != nil {
		return toJSON(values, 4)
	}
	return "\n    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ")
}

// readable leaves out the values that are empty, or only repeat others.
func readable(values value.Dict) value.Dict {
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := values.Get(stream); text == "" {
			values = values.Delete(stream, stream+"_lines")
		} else if ok {
			values = values.Delete(stream + "_lines")
		}
	}
	return values
}

// output prints what a command has just written, each line after its host's name.
func (f format) output(e event.Output) {
	prefix := e.Host + " | "
	if e.Stderr {
		prefix = e.Host + " ! "
	}
	for line := range strings.Lines(e.Text) {
		f.screen.line(span{grey, prefix}, span{plain, strings.TrimRight(line, "\r\n")})
	}
}

// toJSON never fails: what JSON cannot hold is shown as Python would print it.
func toJSON(v any, indent int) string {
	for _, sorted := range []bool{true, false} { // keys of mixed types have no order
		if text, err := pyjson.Encode(v, pyjson.Options{Indent: indent, SortKeys: sorted}); err == nil {
			return text
		}
	}
	return value.Repr(v)
}

// squeezed is JSON on one line, as Ansible makes it from an indented one.
func squeezed(v any, indent int) string {
	text, err := pyjson.Encode(v, pyjson.Options{Indent: indent, Lines: true, SortKeys: true})
	if err != nil {
		return toJSON(v, 0)
	}
	return strings.ReplaceAll(text, "\n", "")
}

func (f format) stats(stats value.Dict) {
	f.screen.banner("CUSTOM STATS:")
	hosts := stats.Delete("_run").Keys()
	slices.SortFunc(hosts, func(a, b any) int { return strings.Compare(value.Str(a), value.Str(b)) })
	for _, host := range hosts {
		f.screen.Println("\t" + value.Str(host) + ": " + squeezed(stats.At(host), 1))
	}
	if run, ok := stats.Get("_run"); ok {
		f.screen.Println("\n\tRUN: " + squeezed(run, 1))
	}
	f.screen.Println("")
}

func (f format) halted(e event.Halted) {
	if e.Reason != "" {
		f.screen.line(span{red, e.Reason})
	}
	const most = 20
	if n := len(e.Untouched); n > most {
		f.screen.Println(fmt.Sprintf("not started on: %s and %d more", strings.Join(e.Untouched[:most], ", "), n-most))
	} else if n > 0 {
		f.screen.Println("not started on: " + strings.Join(e.Untouched, ", "))
	}
}
