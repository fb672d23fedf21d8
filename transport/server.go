package transport

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A Server is a script that starts a program which stays between commands, and runs
// each at less cost than starting it would take. The command must do the same without
// it, since it is started as usual whenever the server cannot be had.
//
// A server belongs to one shell, so it has that shell's user, rights and lifetime. It
// starts in the command's folder and environment, and serves only commands whose folder
// and environment are equal. A shell keeps its last four.
//
// The script's argument is the shell's process number. The program makes itself a session
// leader, ends if that process is gone, and repeats this on its input and output:
//
//  1. It reads two lines, the paths to which a command's two outputs go. If the first is
//     empty, or the program is out of date, it ends.
//  2. It prints "ready" and its own process number on a line.
//  3. It reads the command's input, whose end it must be able to tell.
//  4. It runs the command as its child, and prints the status on a line, negative for a signal.
type Server string

// serverSeed keeps the names of a server's pipes from telling anything of its environment.
var serverSeed = maphash.MakeSeed()

// addToServer adds a command that has a server. Its input travels in the request
// whatever its size, and so reaches no file.
func (b *batch) addToServer(ctx context.Context, op *Exec) error {
	input, err := slurp(op.Stdin)
	if err != nil {
		return b.refuse(ctx, op, err)
	}
	var server Exec
	server.Script, server.Dir, server.Env = string(op.Server), op.Dir, op.Env
	prelude, argv := b.command(&server)
	start := prelude + "exec " + argv + " sh $$"
	prelude, argv = b.command(op)
	text := fmt.Sprintf("_dinput() %s\n_dserver() { %s; }\n"+
		`{ _dask %x || { _dinput 2>/dev/null | (%sexec $_dapart %s); _da=$?; }; } 2>"$_dsignal"; unset -f _dinput _dserver; _dran $_da`,
		shell.Print(input), start, maphash.String(serverSeed, start), prelude, argv)
	b.add(shell.Exec|shell.Kill|shell.Server, text, func(ctx context.Context) error { return b.readExec(ctx, op) })
	return nil
}
