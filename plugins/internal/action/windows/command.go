package windows

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A process is what win_command and win_shell have in common.
type process struct {
	guard
	line, dir, stdin, encoding string
}

// A guard says whether something needs to run.
type guard struct{ creates, removes string }

func (g *guard) declare(s *sdk.Spec) {
	s.Path(&g.creates, "creates", "A path, of a file or a registry key, in which * and ? are wildcards. If it exists, nothing is run.")
	s.Path(&g.removes, "removes", "A path, as for creates. If it does not exist, nothing is run.")
}

// stops reports whether nothing is to run, and then says why in r.
func (g *guard) stops(h *sdk.Host, r *sdk.Result) (bool, error) {
	stop, err := program.WindowsStop(h, g.creates, g.removes)
	if stop != nil {
		r.Set("msg", "skipped, since "+stop.Pattern+" "+stop.Reason)
	}
	return stop != nil, err
}

func (p *process) declare(s *sdk.Spec) {
	s.Platform(abi.Windows)
	s.String(&p.line, "cmd", "The command line.").FreeForm()
	s.Path(&p.dir, "chdir", "The directory to run in.")
	p.guard.declare(s)
	s.String(&p.stdin, "stdin", "Text for the command to read. It gets a line end if it has none.")
	s.String(&p.encoding, "output_encoding_override", "The encoding of what the command prints, such as ibm850 or utf-16, if that is not UTF-8.")
	s.Returns("rc", "The exit code. Any but 0 fails the task.")
	s.Returns("stdout", "The standard output; stdout_lines has it as a list.")
	s.Returns("stderr", "The standard error; stderr_lines has it as a list.")
	s.Returns("cmd", "What was run.")
	s.Returns("start", "When it began, by the controller's clock. Also end, and the duration as delta.")
}

type command struct {
	process
	argv []string
}

func (c *command) Declare(s *sdk.Spec) {
	s.Doc("Runs a program on Windows, without a shell. The program gets its command line as it is written.")
	c.declare(s)
	s.Strings(&c.argv, "argv", "The program and its arguments, in place of cmd. They are quoted by the rules of Microsoft's C runtime.")
	s.Exclusive("cmd", "argv")
	s.OneOf("cmd", "argv")
}

func (c *command) Run(h *sdk.Host, r *sdk.Result) error {
	run := abi.Exec{Argv: c.argv}
	if len(c.argv) == 0 {
		name, rest := cutProgram(c.line)
		run.Argv, run.Script = []string{name}, rest
	} else {
		c.line = commandLine(c.argv)
	}
	if run.Argv[0] == "" {
		return program.Missing(r)
	}
	return c.run(h, r, &run)
}

// cutProgram parts a command line after its program, in whose name quotes guard
// spaces and a backslash means nothing.
func cutProgram(line string) (name, rest string) {
	line = strings.TrimSpace(line)
	quoted := false
	end := strings.IndexFunc(line+" ", func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && strings.ContainsRune(" \t\r\n", r)
	})
	if end < 0 {
		end = len(line)
	}
	return strings.ReplaceAll(line[:end], `"`, ""), strings.TrimSpace(line[end:])
}

// commandLine writes argv as its program will be given it.
func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		if words[i] = word; word != "" && !strings.ContainsAny(word, " \t\n\v\"") {
			continue
		}
		// Backslashes are special only before a quote, and that includes the closing one.
		parts := strings.Split(word, `"`)
		for j, part := range parts {
			parts[j] += part[len(strings.TrimRight(part, `\`)):]
		}
		words[i] = `"` + strings.Join(parts, `\"`) + `"`
	}
	return strings.Join(words, " ")
}

type shell struct {
	process
	executable string
	noProfile  bool
}

func (c *shell) Declare(s *sdk.Spec) {
	s.Doc("Runs a command line on Windows, in a new PowerShell process or another shell.")
	c.declare(s)
	s.OneOf("cmd")
	s.Path(&c.executable, "executable", "The shell to use, such as cmd or pwsh. One that is no PowerShell gets /c and then the command line.")
	s.Bool(&c.noProfile, "no_profile", "Do not load PowerShell's profiles.")
}

func (c *shell) Run(h *sdk.Host, r *sdk.Result) error {
	if c.line = strings.TrimSpace(c.line); c.line == "" {
		return program.Missing(r)
	}
	run, err := c.plan()
	if err != nil {
		return err
	}
	return c.run(h, r, run)
}

func (c *shell) plan() (*abi.Exec, error) {
	switch name := strings.TrimSuffix(strings.ToLower(winpath.Base(c.executable)), ".exe"); {
	case c.executable == "" || name == "powershell" || name == "pwsh":
		return &abi.Exec{Script: c.line, Shell: c.executable, Profile: !c.noProfile}, nil
	case c.noProfile:
		return nil, sdk.Errorf("no_profile is for PowerShell, and %s is another shell", c.executable).Fix("remove no_profile")
	case name == "cmd" && strings.Contains(c.line, "\n"):
		return nil, sdk.Errorf("cmd would run only the first line of this command").Fix("join the lines with &&, or put them in a .cmd file for the script action")
	}
	return &abi.Exec{Argv: []string{c.executable, "/c"}, Script: c.line}, nil
}

func (p *process) run(h *sdk.Host, r *sdk.Result, run *abi.Exec) error {
	r.Set("cmd", p.line)
	if err := sdk.Help(&abi.Recode{From: p.encoding}); err != nil {
		return sdk.Errorf("output_encoding_override: %w", err).Fix("give its IANA name, such as ibm850")
	}
	switch stopped, err := p.stops(h, r); {
	case err != nil:
		return err
	case stopped:
		r.Set("skipped", true)
		r.Set("rc", 0)
		return nil
	}
	run.Dir, run.Keep = p.dir, true
	if p.stdin != "" {
		run.Stdin = &abi.Content{Data: p.stdin}
		if !strings.HasSuffix(p.stdin, "\n") {
			run.Stdin.Data += "\r\n"
		}
	}
	var now abi.Now
	if err := h.Apply(nil, &now, run); err != nil {
		failure := sdk.Errorf("Failed to run: '%s': %w", p.line, err)
		if errors.Is(err, abi.ErrNotFound) {
			r.Set("rc", 2)
			return failure.Fix("check chdir and the program's path, which needs double quotes if it has a space")
		}
		return failure
	}
	program.Timed(r, run, &now)
	failure := program.Finished(r, run)
	stdout, stderr := abi.Load{Content: abi.Content{Handle: run.Out}}, abi.Load{Content: abi.Content{Handle: run.ErrOut}}
	if err := h.Do(&stdout, &stderr); err != nil {
		return err
	}
	p.decode(r, "stdout", stdout.Data)
	p.decode(r, "stderr", stderr.Data)
	return failure
}

// decode sets an output as text. Many Windows programs print in their own code
// page, so bytes that make no sense are worth a warning, not the task.
func (p *process) decode(r *sdk.Result, name, data string) {
	text := abi.Recode{Data: data, From: p.encoding, Recoded: data}
	if p.encoding != "" && sdk.Help(&text) != nil || !utf8.ValidString(text.Recoded) {
		r.Warn("part of %s could not be read as text; give its encoding as output_encoding_override", name)
		text.Recoded = strings.ToValidUTF8(data, "\ufffd")
	}
	r.Set(name, text.Recoded)
}
