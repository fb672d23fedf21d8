package kernel

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type modprobe struct{ name, params, state, persistent string }

const (
	loadFolder    = "/etc/modules-load.d/"
	optionsFolder = "/etc/modprobe.d/"
)

func (a *modprobe) Declare(s *sdk.Spec) {
	s.Doc("Loads or unloads a kernel module, now and at boot.")
	s.CheckMode()
	s.String(&a.name, "name", "The module.").Required()
	s.String(&a.state, "state", "Whether it should be loaded now.").Choices("absent", "present").Default("present")
	s.String(&a.params, "params", "Its parameters. They do not reach a module that is loaded already.").Default("")
	s.String(&a.persistent, "persistent", "present loads it at boot, with its parameters. absent turns those lines into comments. disabled leaves them alone.").
		Choices("absent", "disabled", "present").Default("disabled")
	s.Returns("name", "The module.")
	s.Returns("params", "The argument.")
	s.Returns("state", "The state that was asked for.")
}

// isLoaded succeeds for a module that is loaded or built in. In a name, - and _ are the same.
const isLoaded = `{ cut -d' ' -f1 /proc/modules; sed 's,.*/,,; s,\.ko.*,,' "/lib/modules/$(uname -r)/modules.builtin"; } 2>/dev/null | tr - _ | grep -qxF -- "$1"`

// listBootFiles prints each file's path and content, with a NUL after both.
const listBootFiles = `for file in ` + loadFolder + `*.conf ` + optionsFolder + `*.conf; do
	[ ! -f "$file" ] || { printf '%s\0' "$file" && cat "$file" && printf '\0'; } || exit
done`

type bootFile struct {
	path string
	text files.Text
}

func (a *modprobe) Run(h *sdk.Host, r *sdk.Result) error {
	if a.name == "" || a.name[0] == '-' || strings.ContainsAny(a.name, "/ \t\r\n") {
		return sdk.Errorf("%q is not a module's name", a.name).Fix("write it as lsmod does")
	}
	r.Dict = abi.DictOf("name", a.name, "params", a.params, "state", a.state)
	loaded, list := tool.QueryScript(isLoaded, canonical(a.name)), tool.QueryScript(listBootFiles)
	ops := []abi.Op{loaded}
	if a.persistent != "disabled" {
		ops = append(ops, list)
		if err := foresee.Reads(h, loadFolder, optionsFolder); err != nil {
			return err
		}
	}
	if err := h.Do(ops...); err != nil {
		return err
	}
	if err := tool.Failure("cannot read the modules' files", list); err != nil {
		return err
	}
	if (loaded.Status == 0) != (a.state == "present") {
		if err := a.load(h, r); err != nil {
			return err
		}
	}
	var found []bootFile
	for parts := strings.Split(list.Stdout, "\x00"); len(parts) > 1; parts = parts[2:] {
		found = append(found, bootFile{parts[0], files.Text{Data: parts[1], Exists: true}})
	}
	editor := files.Editor{Parents: &files.Attrs{}}
	for _, path := range a.plan(found) {
		if _, err := editor.Edit(h, r, path, func(old files.Text) (files.Text, error) { return a.edit(path, old), nil }); err != nil {
			return err
		}
	}
	return nil
}

// load loads or unloads the module.
func (a *modprobe) load(h *sdk.Host, r *sdk.Result) error {
	params, err := tool.Words(h, a.params)
	if err != nil {
		return err
	}
	args := append([]string{"--", a.name}, params...)
	if a.state == "absent" {
		args = []string{"-r", "--", a.name}
	}
	run, loaded := tool.Command(slices.Concat([]string{"modprobe"}, args)...), tool.QueryScript(isLoaded, canonical(a.name))
	if h.Check {
		run = tool.Scratch(tool.Command(slices.Concat([]string{"modprobe", "-n"}, args)...))
	}
	if err := h.Do(run, loaded); err != nil {
		return err
	}
	if run.Status != 0 {
		r.Set("rc", run.Status)
		r.Set("stdout", run.Stdout)
		r.Set("stderr", run.Stderr)
		return tool.Failure("modprobe failed", run)
	}
	if r.Changed = h.Check || (loaded.Status == 0) == (a.state == "present"); !r.Changed {
		r.Warn("modprobe succeeded, but %s is not %s: it may be an alias, or have a rule in %s", a.name, a.state, optionsFolder)
	}
	return nil
}

func canonical(name string) string { return strings.ReplaceAll(name, "-", "_") }

// says returns what a line sets for the module: its name, or a parameter. A line of
// several parameters, or one that spells the name otherwise, is someone else's.
func (a *modprobe) says(path, line string) []string {
	if strings.HasPrefix(path, loadFolder) {
		name, _, _ := strings.Cut(strings.ReplaceAll(line, ";", "#"), "#")
		return tool.Flag(strings.TrimSpace(name) == a.name, a.name)
	}
	if words := a.options(line); len(words) == 1 && (strings.Contains(words[0], "=") || slices.Contains(a.wants(optionsFolder), words[0])) {
		return words
	}
	return nil
}

// options returns the parameters that a line gives the module.
func (a *modprobe) options(line string) []string {
	words := fields(line)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' || word[0] == ';' }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) > 2 && words[0] == "options" && words[1] == a.name {
		return words[2:]
	}
	return nil
}

// fields cuts text at the white space outside double quotes.
func fields(text string) []string {
	var words []string
	for _, word := range strings.Fields(text) {
		if last := len(words) - 1; last >= 0 && strings.Count(words[last], `"`)%2 == 1 {
			words[last] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}

// wants returns what the files of a folder should say.
func (a *modprobe) wants(folder string) []string {
	switch {
	case a.persistent != "present":
		return nil
	case folder == loadFolder:
		return []string{a.name}
	}
	return fields(a.params)
}

// plan returns the files to edit.
func (a *modprobe) plan(found []bootFile) []string {
	set := func(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
	var stale []string
	for _, folder := range []string{loadFolder, optionsFolder} {
		var said, paths []string
		for _, f := range found {
			for _, line := range f.text.Lines() {
				if words := a.says(f.path, line); len(words) > 0 && strings.HasPrefix(f.path, folder) {
					said, paths = append(said, words...), append(paths, f.path)
				}
			}
		}
		if wanted := a.wants(folder); !slices.Equal(set(said), set(wanted)) {
			stale = append(stale, set(append(paths, tool.Flag(len(wanted) > 0, folder+a.name+".conf")...))...)
		}
	}
	return stale
}

// edit replaces the module's lines in its own file, and elsewhere makes them comments.
func (a *modprobe) edit(path string, old files.Text) files.Text {
	folder := files.Dir(path) + "/"
	var lines, added []string
	if path == folder+a.name+".conf" {
		added = a.wants(folder)
	}
	for _, line := range old.Lines() {
		switch said := len(a.says(path, line)) > 0; {
		case len(added) > 0 && (said || len(a.options(line)) > 0):
		case said:
			lines = append(lines, "#"+line)
		default:
			lines = append(lines, line)
		}
	}
	for _, word := range added {
		if folder == optionsFolder {
			word = "options " + a.name + " " + word
		}
		lines = append(lines, word)
	}
	return files.OfLines(lines)
}
