// Package machine holds the actions on a machine's own settings: its name, its time
// zone, its locales, and which program stands behind a generic name.
package machine

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[hostname]("ansible.builtin.hostname"),
	sdk.Action[timezone]("community.general.timezone", "ansible.builtin.timezone"),
	sdk.Action[localeGen]("community.general.locale_gen", "ansible.builtin.locale_gen"),
	sdk.Action[alternatives]("community.general.alternatives", "ansible.builtin.alternatives"),
}

// survey runs a script that prints NAME=value lines, and returns those.
func survey(h *sdk.Host, script string, args ...string) (map[string]string, error) {
	output, err := tool.Output(h, "cannot read the settings", tool.QueryScript(script+"\nexit 0", args...))
	found := map[string]string{}
	for _, line := range tool.Lines(output) {
		name, value, _ := strings.Cut(line, "=")
		found[name] = value
	}
	return found, err
}

// A place is where a file keeps a setting: in a shell variable, or without one as
// all that it holds.
type place struct{ path, variable, quote string }

func (p place) sets(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), p.variable+"=")
}

func (p place) value(lines []string) string {
	if p.variable == "" {
		return strings.TrimSpace(strings.Join(lines, "\n"))
	} else if i := slices.IndexFunc(lines, p.sets); i >= 0 {
		return strings.Trim(strings.TrimSpace(lines[i])[len(p.variable)+1:], `"'`)
	}
	return ""
}

// edit returns old itself if it has the value, which must need no escaping.
func (p place) edit(old files.Text, value string) files.Text {
	lines, line := old.Lines(), p.variable+"="+p.quote+value+p.quote
	switch i := slices.IndexFunc(lines, p.sets); {
	case p.value(lines) == value:
		return old
	case p.variable == "":
		lines = []string{value}
	case i < 0:
		lines = append(lines, line)
	default:
		lines[i] = line
	}
	return files.OfLines(lines)
}

// write sets the value, even in a container, where such a file is often a bind mount.
func (p place) write(h *sdk.Host, value string) error {
	editor := files.Editor{Attrs: files.Attrs{UnsafeWrites: true}}
	_, err := editor.Edit(h, new(sdk.Result), p.path, func(old files.Text) (files.Text, error) { return p.edit(old, value), nil })
	return err
}

// runAll runs commands in order, as far as the first that fails, whose status becomes r's rc.
func runAll(h *sdk.Host, r *sdk.Result, commands [][]string) error {
	for _, argv := range commands {
		run := tool.Command(argv...)
		if slices.Contains([]string{"hostname", "hostnamectl", "timedatectl"}, files.Base(argv[0])) {
			tool.Intend(run, argv...) // the others run scripts, or change what a plan does not follow
		}
		if err := tool.Apply(h, nil, argv[0]+" failed", run); err != nil {
			r.Set("rc", run.Status)
			return err
		}
	}
	return nil
}

// spelledWith reports whether text is letters and digits, and after its start others too.
func spelledWith(text, others string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+others) == ""
}
