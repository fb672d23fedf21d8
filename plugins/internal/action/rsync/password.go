package rsync

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// Both passwords travel in the environment and through pipes, so they are in no
// argument list and in no file.

// supervisor runs its arguments with a private folder, in which ssh finds a program
// that answers its question for a password, and no other. The folder is under the
// home directory if it can be, as /tmp may forbid programs.
const supervisor = `d=$(mktemp -d "$HOME/.drover-rsync.XXXXXXXX" 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$d"' EXIT; trap 'exit 143' HUP INT TERM
export DROVER_PIPE="$d/pipe"
if [ "$DROVER_SSH_PASSWORD" ]; then
printf '%s\n' '#!/bin/sh' 'case $1 in *assword*) printf "%s\n" "$DROVER_SSH_PASSWORD" ;; *) exit 1 ;; esac' >"$d/ask" && chmod 700 "$d/ask" || exit
export SSH_ASKPASS="$d/ask" SSH_ASKPASS_REQUIRE=force DISPLAY="${DISPLAY:-none}"
fi
"$@"`

// sender stands before ssh, and puts the become password twice ahead of rsync's stream.
// ssh takes its place, so that rsync sees the end of ssh as the end of its shell.
const sender = `mkfifo "$DROVER_PIPE" || exit; exec 3<&0; ` +
	`{ printf "%s\n%s\n" "$DROVER_SUDO_PASSWORD" "$DROVER_SUDO_PASSWORD"; exec cat; } <&3 >"$DROVER_PIPE" 2>/dev/null & ` +
	`exec "$@" <"$DROVER_PIPE" 3<&-`

// receiver starts rsync on the task's host. It tries the first copy of the password
// by itself: given a wrong one, sudo would wait for another in rsync's stream.
const receiver = `s=$1 u=$2; shift 2; IFS= read -r p || exit; ` +
	`if $s -k -n -u "$u" rsync --version >/dev/null 2>&1 </dev/null; then read -r p; exec $s -n -u "$u" rsync "$@"; fi; ` +
	`printf "%s\n" "$p" | $s -k -S -p "" -u "$u" rsync --version >/dev/null && exec $s -k -S -p "" -u "$u" rsync "$@"`

// withPasswords returns the command and the environment that run argv with the
// route's passwords. Sudo's is used only if argv has our own shell and remote program.
func withPasswords(argv []string, t route, ownShell, ownProgram bool) (command, env []string, err error) {
	login, become := t.argument("password"), t.BecomePassword
	if !ownShell || !ownProgram {
		become = ""
	}
	switch {
	case t.local || login+become == "":
		return argv, nil, nil
	case strings.ContainsAny(login+become, "\n\x00"):
		return nil, nil, sdk.Errorf("a password has a line break in it").Fix("pass it through the trim filter")
	}
	argv = slices.Clone(argv)
	for i, word := range argv {
		if shell, ok := strings.CutPrefix(word, "--rsh="); ok && become != "" {
			argv[i] = "--rsh=" + sdk.Quote("sh", "-c", sender, "sh") + " " + shell
		} else if strings.HasPrefix(word, "--rsync-path=") && become != "" {
			argv[i] = "--rsync-path=" + sdk.Quote("sh", "-c", receiver, "sh", t.sudo(), t.BecomeUser)
		}
	}
	return append([]string{"sh", "-c", supervisor, "sh"}, argv...), []string{"DROVER_SSH_PASSWORD=" + login, "DROVER_SUDO_PASSWORD=" + become}, nil
}
