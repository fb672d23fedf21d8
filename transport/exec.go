package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

func (b *batch) addExec(ctx context.Context, op *Exec) error {
	if op.Job != nil {
		return b.addJob(ctx, op)
	}
	if op.Server != "" {
		return b.addToServer(ctx, op)
	}
	if op.Login && op.Script != "" && b.who == (Become{}) {
		return b.addLogin(ctx, op)
	}
	prelude, argv := b.command(op)
	if op.Terminal {
		argv += " 2>&1"
	}
	text, needs := "("+prelude+"exec $_dapart "+argv+")", shell.Exec
	after := ""
	switch {
	case op.Stdin == nil:
	case !uploads(op):
		data, err := slurp(op.Stdin)
		if err != nil {
			return b.refuse(ctx, op, err)
		}
		text = shell.Print(data) + " 2>/dev/null | " + text
	default:
		// Through a file, so that a lost connection can't cut a command's input short.
		// The command still gets a pipe, as SELinux may hide the file from it.
		b.change(op, "the command's input", shell.Write, "_dspool "+temporaryName())
		if err := b.upload(ctx, op, "the command's input", op.Stdin); err != nil {
			return err
		}
		text, after = `cat "$_dt" 2>/dev/null | `+text, "; _dabandon"
	}
	// With a subshell alone in the braces, dash would replace its redirections.
	b.add(needs, "{ "+text+`; _da=$?; } 2>"$_dsignal"; _dran $_da`+after, func(ctx context.Context) error {
		return b.readExec(ctx, op)
	})
	return nil
}

// bourne names the shells that can take their script from a variable.
var bourne = []string{"sh", "ash", "dash", "bash", "ksh", "mksh", "zsh"}

// command returns the text that prepares a subshell for op, and op's arguments.
func (b *batch) command(op *Exec) (prelude, argv string) {
	env, words := op.Env, op.Argv
	if len(words) == 0 {
		words = []string{cmp.Or(op.Shell, b.shells.sh), "-c", op.Script}
		// Any user can see a process's arguments, but not its environment.
		if slices.Contains(bourne, path.Base(words[0])) {
			env, words[2] = append(slices.Clone(env), "_dscript="+op.Script), `eval "unset _dscript; $_dscript"`
		}
	}
	if strings.HasPrefix(words[0], "-") {
		words = append([]string{anchor(words[0])}, words[1:]...)
	}
	return enter(op.Dir, env) + "_dcheck " + shell.Quote(words[0]) + "; ", shell.Join(words...)
}

// enter returns the text that gives a subshell a command's folder and variables.
func enter(dir string, env []string) string {
	text := "_denter " + word(dir) + "; "
	if len(env) > 0 {
		text += "export " + shell.Join(env...) + "; "
	}
	return text
}

func (b *batch) readExec(ctx context.Context, op *Exec) error {
	limited := ctx
	if op.Timeout > 0 && op.Job == nil {
		var cancel func()
		limited, cancel = context.WithTimeoutCause(ctx, op.Timeout, abi.ErrTimeout)
		defer cancel()
	}
	out := &commandOutput{owner: op, stdout: sink{w: op.Stdout}, stderr: sink{w: op.Stderr}}
	out.diagnostics.w = &out.stderr
	var stdout, stderr io.Writer = &out.stdout, &out.diagnostics
	if op.Terminal && op.Stdout != nil {
		out.stdout.w, out.diagnostics.w = crlfWriter{op.Stdout}, &out.stdout
		stdout, stderr = &out.diagnostics, &out.stderr
	}
	if sh := cmp.Or(op.Shell, b.shells.sh); len(op.Argv) == 0 && !strings.Contains(op.Script, "eval") {
		out.diagnostics.prefix = sh + ": "
	}
	reply, err := b.sh.Output(limited, stdout, stderr)
	out.diagnostics.flush()
	b.unrepeatable = b.unrepeatable || out.stdout.n+out.stderr.n > 0
	if errors.Is(err, abi.ErrTimeout) && ctx.Err() == nil {
		op.Status, op.Err = -9, fmt.Errorf("the command %w after %v", abi.ErrTimeout, op.Timeout)
		if err := b.kill(ctx); err != nil {
			op.Err = fmt.Errorf("%w, and may still be running: %w", op.Err, err)
		}
		return errStop
	}
	if err != nil {
		return err
	}
	op.Status, op.Err, b.last = reply.Status, cmp.Or(out.stdout.err, out.stderr.err), out
	if said, ok := reply.Notes["directory"]; ok {
		op.Err = targetError(op.Dir, said)
	} else if said, ok := reply.Notes["program"]; ok {
		op.Err = targetError(append(slices.Clip(op.Argv), op.Shell)[0], said)
	}
	return nil
}

// addLogin hands a script to the login shell, on a channel of its own.
func (b *batch) addLogin(ctx context.Context, op *Exec) error {
	// The target may allow only one process at a time.
	if err := b.leaveShell(ctx); err != nil {
		return err
	}
	_, stream, err := b.shells.acquire(ctx, nil, launch{command: op.Script, terminal: op.Terminal})
	if err != nil {
		return err
	}
	defer b.shells.release()
	b.unrepeatable = true
	b.dialer.roundTrips.Add(1)
	stdout, stderr := sink{w: op.Stdout}, sink{w: op.Stderr}
	if op.Status, err = shell.Run(ctx, stream, &stdout, &stderr); err != nil {
		return &shell.EndedError{Cause: err, Begun: true}
	}
	op.Err = cmp.Or(stdout.err, stderr.err)
	return nil
}

// leaveShell finishes the steps so far and gives the shell back.
func (b *batch) leaveShell(ctx context.Context) error {
	if err := b.flush(ctx); err != nil || b.sh == nil {
		return err
	}
	b.shells.put(b.sh)
	b.sh = nil
	return nil
}

func (b *batch) addDial(ctx context.Context, op *Dial) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	if op.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, op.Timeout)
		defer cancel()
	}
	b.unrepeatable = true
	b.dialer.roundTrips.Add(1)
	op.Conn, op.Err = b.carrier.dial(ctx, op.Address)
	if lost, ok := errors.AsType[*UnreachableError](op.Err); ok {
		return lost
	}
	if errors.Is(op.Err, context.DeadlineExceeded) {
		op.Err = fmt.Errorf("connecting to %s %w", op.Address, abi.ErrTimeout)
	}
	return nil
}
