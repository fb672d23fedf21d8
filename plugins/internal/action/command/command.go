// Package command holds the actions that run a user's program: command, shell
// and script.
package command

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[command]("ansible.builtin.command"),
	sdk.Action[shell]("ansible.builtin.shell"),
	sdk.Action[script]("ansible.builtin.script"),
}

// A process is what command and shell have in common.
type process struct {
	guard
	line, executable string
	argv             []string
	stdin            string
	stdinNewline     bool
	strip            bool
}

func (p *process) declare(s *sdk.Spec) {
	s.CheckMode()
	s.String(&p.line, "cmd", "The command line.").FreeForm()
	s.Strings(&p.argv, "argv", "The program and its arguments, in place of cmd.")
	p.guard.declare(s)
	s.String(&p.stdin, "stdin", "Text for the command to read.")
	s.Bool(&p.stdinNewline, "stdin_add_newline", "End stdin with a newline.").Default(true)
	s.Bool(&p.strip, "strip_empty_ends", "Drop the line ends at the end of stdout and stderr.").Default(true)
	s.Exclusive("cmd", "argv")
	s.OneOf("cmd", "argv")
	s.Returns("rc", "The exit status. Any but 0 fails the task.")
	s.Returns("stdout", "The standard output; stdout_lines has it as a list.")
	s.Returns("stderr", "The standard error; stderr_lines has it as a list.")
	s.Returns("cmd", "What was run.")
	s.Returns("start", "When it began, by the controller's clock. Also end, and the duration as delta.")
}

type command struct {
	process
	expand bool
}

func (c *command) Declare(s *sdk.Spec) {
	s.Doc("Runs a program, without a shell. In check mode it runs nothing, and predicts a change only from creates and removes.")
	c.declare(s)
	s.Bool(&c.expand, "expand_argument_vars", "Replace a leading ~ and each $NAME that is set, in every argument.").Default(true)
	s.Path(&c.executable, "executable", "Has no effect but a warning. Use the shell action to choose a shell.")
}

func (c *command) Run(h *sdk.Host, r *sdk.Result) error {
	if c.executable != "" {
		r.Warn("executable is no longer supported by command, which runs no shell: %s is not used", c.executable)
	}
	argv := c.argv
	if len(argv) == 0 {
		var err error
		if argv, err = sdk.Split(c.line); err != nil {
			return err
		}
	}
	if len(argv) == 0 {
		return program.Missing(r)
	}
	r.Set("cmd", argv)
	if c.expand {
		var err error
		if argv, err = expanded(h, argv); err != nil {
			return err
		}
	}
	return c.run(h, r, &abi.Exec{Argv: argv})
}

func expanded(h *sdk.Host, argv []string) ([]string, error) {
	var ops []abi.Op
	var places []int
	for i, word := range argv {
		if strings.HasPrefix(word, "~") || strings.Contains(word, "$") {
			ops, places = append(ops, &abi.Expand{Text: word}), append(places, i)
		}
	}
	err := h.Do(ops...)
	argv = append([]string(nil), argv...)
	for i, op := range ops {
		word := op.(*abi.Expand).Expanded
		if home, _, _ := strings.Cut(word, "/"); err == nil && strings.HasPrefix(home, "~") && argv[places[i]][0] == '$' {
			again := abi.Expand{Text: home} // a variable's value began with it
			err = h.Do(&again)
			word = again.Expanded + word[len(home):]
		}
		argv[places[i]] = word
	}
	return argv, err
}

type shell struct{ process }

func (c *shell) Declare(s *sdk.Spec) {
	s.Doc("Runs a command line in a shell. In check mode it runs nothing, and predicts a change only from creates and removes.")
	c.declare(s)
	s.Path(&c.executable, "executable", "The shell to use, in place of /bin/sh.")
}

func (c *shell) Run(h *sdk.Host, r *sdk.Result) error {
	r.Set("cmd", c.line)
	if len(c.argv) > 0 {
		r.Set("cmd", c.argv)
		c.line = sdk.Quote(c.argv...)
	}
	if c.line == "" {
		return program.Missing(r)
	}
	return c.run(h, r, &abi.Exec{Script: c.line, Shell: c.executable})
}

func (p *process) run(h *sdk.Host, r *sdk.Result, run *abi.Exec) error {
	r.Dict = append(r.Dict, abi.DictOf("stdout", "", "stderr", "", "rc", nil, "start", nil, "end", nil, "delta", nil, "msg", "")...)
	switch stop, err := p.check(h); {
	case err != nil:
		return err
	case stop != nil:
		verb := "Did"
		if h.Check {
			verb = "Would"
		}
		r.Set("rc", 0)
		r.Set("msg", verb+" not run command since '"+stop.Pattern+"' "+stop.Reason)
		r.Set("stdout", "skipped, since "+stop.Pattern+" "+stop.Reason)
		return nil
	case h.Check:
		r.Set("rc", 0)
		r.Set("msg", "Command would have run if not in check mode")
		if r.Changed = p.guarded(); !r.Changed {
			r.Set("skipped", true)
		}
		return nil
	}
	run.Dir, run.Keep, run.Trim = p.dir, true, p.strip
	if p.stdin != "" {
		run.Stdin = &abi.Content{Data: p.stdin}
		if p.stdinNewline {
			run.Stdin.Data += "\n"
		}
	}
	var now abi.Now
	if err := h.Apply(nil, &now, run); err != nil {
		return p.notStarted(h, r, run)
	}
	program.Timed(r, run, &now)
	return program.Finished(r, run)
}

// notStarted explains a program that could not be run. Its rc is the errno.
func (p *process) notStarted(h *sdk.Host, r *sdk.Result, run *abi.Exec) error {
	if p.dir != "" {
		dir := abi.Stat{Path: p.dir, Follow: true}
		_ = h.Do(&dir) // a failure leaves no entry, which is the answer
		if err := p.enterable(dir.Entry); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(run.Err, abi.ErrNotFound):
		r.Set("rc", 2)
	case errors.Is(run.Err, abi.ErrPermission):
		r.Set("rc", 13)
	default:
		return run.Err
	}
	if len(run.Argv) > 0 {
		r.Set("cmd", sdk.Quote(run.Argv...))
	}
	return sdk.Errorf("Error executing command.").Fix(run.Err.Error() + "; install the program, or give its full path")
}
