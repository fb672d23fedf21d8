package shell

import (
	"context"
	"strings"
	"time"
)

// An Opening starts a become method as a session's own command. That is a round trip
// sooner than [Shell.Become], since sshd takes no input until the command has started.
type Opening struct {
	Command string // for the login shell, whether that is sh, csh or fish
	talk    dialogue
}

// Opening returns nil if the method has a password to try, which must wait its turn, or
// words that those shells would not all read alike.
func (id Identity) Opening() *Opening {
	talk := newDialogue(id)
	words, err := id.words(talk.prompt, talk.ready, false)
	if err != nil || id.Password != "" || !madeOf(id.Shell, pathMarks) || !madeOf(strings.Join(words, ""), pathMarks+" ;>[]:=,") {
		return nil
	}
	return &Opening{"exec " + id.Shell + " -c '" + talk.begin() + `exec "` + strings.Join(words, `" "`) + `"'`, *talk}
}

// Open is [Shell.Become] for a shell whose stream was started with o's command.
func (s *Shell) Open(ctx context.Context, o *Opening, patience time.Duration) error {
	talk := o.talk
	return talk.run(ctx, s, s, patience)
}

// pathMarks need no quotes in any shell.
const pathMarks = "/._-"

// madeOf reports whether text has only ASCII letters, digits and marks.
func madeOf(text, marks string) bool {
	return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"+marks) == ""
}
