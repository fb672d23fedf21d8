package command

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type script struct {
	guard
	line       sdk.File
	executable string
	decrypt    bool
}

func (c *script) Declare(s *sdk.Spec) {
	s.Doc("Sends a script to the target, runs it and deletes it.")
	s.Platform(abi.AnyPlatform)
	s.CheckMode()
	s.Script(&c.line, "cmd", "The script's path on the controller, and then its arguments.").FreeForm()
	s.OneOf("cmd")
	s.Path(&c.dir, "chdir", "The directory to run in.")
	s.Path(&c.creates, "creates", "If this path exists, nothing is run.")
	s.Path(&c.removes, "removes", "If this path does not exist, nothing is run.")
	s.String(&c.executable, "executable", "The program, with any options, that is to run the script.")
	s.Bool(&c.decrypt, "decrypt", "Decrypt a vaulted script.").Default(true)
	s.Returns("rc", "The exit status. Any but 0 fails the task.")
	s.Returns("stdout", "The standard output; stdout_lines has it as a list.")
	s.Returns("stderr", "The standard error; stderr_lines has it as a list.")
}

func (c *script) Run(h *sdk.Host, r *sdk.Result) error {
	words, err := sdk.Split(c.line.Name)
	switch {
	case err != nil:
		return err
	case len(words) == 0:
		return program.Missing(r)
	case c.dir != "" && !h.Windows && !strings.HasPrefix(c.dir, "/"):
		return sdk.Errorf("chdir %s must be an absolute path for a Unix-aware remote node", c.dir)
	}
	switch stop, err := c.stop(h); {
	case err != nil:
		return err
	case stop != nil && stop.Reason == "exists":
		r.Skip(c.creates + " exists, matching creates option")
		return nil
	case stop != nil:
		r.Skip(c.removes + " does not exist, matching removes option")
		return nil
	}
	content := abi.Content{Handle: c.line.Handle, Raw: !c.decrypt}
	if err := h.Do(&abi.Inspect{Content: content}); err != nil {
		return err
	}
	if h.Check {
		if r.Changed = c.guarded(); !r.Changed {
			r.Skip("Check mode is not supported for this task.")
		}
		return nil
	}
	if h.Windows {
		return c.runOnWindows(h, r, words[0], content)
	}
	run := abi.Exec{Script: c.wrapper(words), Dir: c.dir, Stdin: &content, Terminal: true, Keep: true}
	if err := h.Apply(nil, &run); err != nil {
		return err
	}
	return program.Finished(r, &run)
}

// stop returns nil if the script is to run. Unlike command's, its conditions are no
// patterns, follow links, and are not relative to chdir.
func (c *script) stop(h *sdk.Host) (*program.Stop, error) {
	if h.Windows {
		return program.WindowsStop(h, c.creates, c.removes)
	}
	creates, removes := abi.Stat{Path: c.creates, Follow: true}, abi.Stat{Path: c.removes, Follow: true}
	var ops []abi.Op
	for _, look := range []*abi.Stat{&creates, &removes} {
		if look.Path != "" {
			ops = append(ops, look)
		}
	}
	switch err := h.Do(ops...); {
	case err != nil:
		return nil, err
	case c.creates != "" && creates.Entry.Kind != abi.Absent:
		return &program.Stop{Pattern: c.creates, Reason: "exists"}, nil
	case removes.Entry.Kind == abi.Absent:
		return &program.Stop{Pattern: c.removes, Reason: "does not exist"}, nil
	}
	return nil, nil
}

// wrapper returns the shell text that stores its input as the script, and runs it.
// The folder is under the home directory if it can be, as /tmp may forbid programs.
func (c *script) wrapper(words []string) string {
	// As in Ansible, the target's shell sees the arguments, and expands them.
	arguments := strings.TrimSpace(afterFirstWord(c.line.Name))
	return `d=$(mktemp -d "$HOME/.drover-script.XXXXXXXX" 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$d"' EXIT; trap 'exit 143' HUP INT TERM
f=$d/` + sdk.Quote(files.Base(words[0])) + `
cat >"$f" && chmod 700 "$f" || exit
` + c.executable + ` "$f" ` + arguments + "\n"
}

// afterFirstWord returns the rest of a command line, as it was written.
func afterFirstWord(line string) string {
	line = strings.TrimSpace(line)
	var quote byte
	for i := 0; i < len(line); i++ {
		switch ch := line[i]; {
		case ch == '\\' && quote != '\'':
			i++
		case ch == quote:
			quote = 0
		case quote != 0:
		case ch == '\'' || ch == '"':
			quote = ch
		case ch == ' ' || ch == '\t' || ch == '\n':
			return line[i:]
		}
	}
	return ""
}
