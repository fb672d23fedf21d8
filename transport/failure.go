package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A remoteError is a failure in the target's own words.
type remoteError struct {
	text string
	kind error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.kind }

// foreign is the error for an operation of the ABI that no session performs.
func foreign(op Op) error {
	return fmt.Errorf("a session cannot perform %T: %w", op, errors.ErrUnsupported)
}

// causes are how C libraries word the errors that callers tell apart.
var causes = map[string]error{
	"No such file or directory": fs.ErrNotExist,
	"Permission denied":         fs.ErrPermission,
	"Operation not permitted":   fs.ErrPermission,
	"File exists":               fs.ErrExist,
}

// synonyms turns the words of shells and of uutils into those of C libraries.
var synonyms = strings.NewReplacer("Directory nonexistent", "No such file or directory",
	"nonexistent directory", "No such file or directory", "Already exists", "File exists")

// usualWords returns a utility's complaint as GNU's would end.
func usualWords(said string) string {
	said = strings.TrimSpace(said)
	if i := strings.LastIndex(said, " (os error "); i >= 0 && strings.HasSuffix(said, ")") {
		said = said[:i]
	}
	return synonyms.Replace(said)
}

func targetError(path, said string) error {
	said = usualWords(shell.Printable(said))
	cause := strings.TrimSpace(said[strings.LastIndexByte(said, ':')+1:])
	switch {
	case strings.Contains(said, "invalid user") || strings.Contains(said, "unknown user ") || strings.Contains(said, "illegal user name"):
		return &remoteError{text: "chown failed: failed to look up user " + account(said, 0)}
	case strings.Contains(said, "invalid group") || strings.Contains(said, "unknown group") || strings.Contains(said, "illegal group name"):
		return &remoteError{text: "chgrp failed: failed to look up group " + account(said, 1)}
	case said == "":
		said = "the target failed, and gave no reason"
	case cause == "I/O error" && strings.Contains(said, "printf"):
		said = "the write failed; is the disk full?" // dash does not say why
	case causes[cause] != nil || strings.Contains(said, temporaryPrefix) && !strings.Contains(cause, temporaryPrefix):
		said = cause // the rest names a utility, or a temporary file
	}
	return &remoteError{shell.Printable(path) + ": " + said, causes[cause]}
}

// account picks the owner (0) or the group (1) out of chown's complaint.
func account(said string, which int) string {
	fields := strings.Fields(said)
	name := fields[len(fields)-1]
	if name == "name" { // BSD
		name = strings.TrimSuffix(fields[1], ":")
	} else if _, quoted, ok := strings.Cut(said, "'"); ok {
		name = strings.TrimSuffix(quoted, "'")
	}
	names := strings.Split(name, ":")
	return names[min(which, len(names)-1)]
}
