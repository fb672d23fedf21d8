package transport

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/transport/internal/powershell"
)

func planExec(op *Exec) (*task, error) {
	if op.Job != nil {
		return nil, errNoJobs
	}
	program, line, env, err := op.commandLine()
	if err != nil {
		return nil, err
	}
	t := newTask("Send-Program", program, args{
		"Program": program, "Line": line, "Variables": list(slices.Concat(op.Env, env)), "Folder": op.Dir,
		"Timeout": int64((op.Timeout + time.Millisecond - 1) / time.Millisecond),
	})
	t.offerScratch()
	stdout, stderr := &sink{w: op.Stdout}, &sink{w: op.Stderr}
	t.content, t.Stdout, t.Stderr, t.Result = op.Stdin, stdout, stderr, &struct{ Status *int }{&op.Status}
	t.then = func() error { return cmp.Or(stdout.err, stderr.err) }
	return t, nil
}

// commandLine returns how Windows is to start op. No program means the session's
// own PowerShell.
func (op *Exec) commandLine() (program, line string, env []string, err error) {
	argv, tail := op.Argv, op.Script
	if len(argv) == 0 {
		name := strings.ToLower(op.Shell[strings.LastIndexAny(op.Shell, `/\`)+1:])
		switch strings.TrimSuffix(name, ".exe") {
		case "", "powershell", "pwsh":
			if argv, env, err = powershell.Child(op.Script); err != nil {
				return "", "", nil, err
			}
			if tail = ""; !op.Profile {
				argv = slices.Insert(argv, 0, "-NoProfile")
			}
		case "cmd":
			if strings.ContainsAny(strings.TrimSpace(op.Script), "\r\n") {
				return "", "", nil, &remoteError{text: "cmd would run only the first line of the command: join the lines with &, or use PowerShell"}
			}
			argv, tail = []string{"/d", "/s", "/c"}, `"`+strings.TrimSpace(op.Script)+`"`
		default:
			argv, tail = []string{"-c", op.Script}, ""
		}
		argv = append([]string{op.Shell}, argv...)
	} else if err := checkPath(argv[0]); err != nil {
		return "", "", nil, err
	}
	if line, err = powershell.CommandLine(argv[0], argv[1:]); line != "" && tail != "" {
		line += " "
	}
	return argv[0], line + tail, env, err
}

func planScript(op *PowerShell) (*task, error) {
	var params args
	d := json.NewDecoder(strings.NewReader(cmp.Or(op.Params, "{}")))
	d.UseNumber()
	if err := d.Decode(&params); err != nil {
		return nil, fmt.Errorf("the script's parameters: %w", err)
	}
	t := newTask("Invoke-Script", "", args{"Script": op.Script, "Parameters": params, "Variables": list(op.Env)})
	t.offerScratch()
	var output strings.Builder
	out := &sink{w: &output, limit: maxAnswer}
	t.Stdout, t.then = out, func() error {
		op.Output = output.String()
		return out.err
	}
	return t, nil
}

// offerScratch names a temporary folder that the task may make. The name is chosen
// here, so that the folder can be removed even if its PowerShell has to be killed.
func (t *task) offerScratch() {
	t.scratch = "drover-" + rand.Text()[:12]
	t.Args["Scratch"] = t.scratch
}
