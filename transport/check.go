package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

var errNUL = errors.New("a path, argument or variable can't hold a NUL byte")

// check refuses an operation that can't be put to a shell safely.
func check(op Op) error {
	switch op := op.(type) {
	case *Stat:
		return errors.Join(checkText(op.Path), checkAlgorithm(op.Checksum))
	case *List:
		return errors.Join(checkPath(op.Path), checkAlgorithm(op.Checksum))
	case *Glob:
		return checkText(op.Pattern)
	case *Read:
		return checkPath(op.Path)
	case *Exec:
		return checkExec(op)
	case *Poll:
		return checkJob(op.ID, op.Dir)
	case *Write:
		if strings.HasSuffix(op.Path, "/") {
			return targetError(op.Path, "Is a directory")
		}
		return errors.Join(checkPath(op.Path), checkText(op.From), checkText(op.Validate...), checkEnv(op.Env), checkAttrs(op.Attrs))
	case *Mkdir:
		return errors.Join(checkPath(op.Path), checkAttrs(op.Attrs))
	case *Remove:
		if op.Path != "" && strings.Trim(op.Path, "/") == "" {
			return errors.New("refusing to remove /")
		}
		return checkPath(op.Path)
	case *Link:
		return errors.Join(checkPath(op.Path), checkPath(op.Target))
	case *Change:
		return errors.Join(checkPath(op.Path), checkAttrs(op.Attrs))
	}
	return nil
}

func checkText(texts ...string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "\x00") }) {
		return errNUL
	}
	return nil
}

func checkPath(path string) error {
	if path == "" {
		return fmt.Errorf("the path is empty: %w", fs.ErrNotExist)
	}
	return checkText(path)
}

func checkAlgorithm(name string) error {
	if !slices.Contains([]string{"", "md5", "sha1", "sha224", "sha256", "sha384", "sha512"}, name) {
		return fmt.Errorf("checksum %q is not one of md5, sha1, sha224, sha256, sha384 and sha512", name)
	}
	return nil
}

func checkEnv(env []string) error {
	for _, variable := range env {
		if name, _, ok := strings.Cut(variable, "="); !ok || name == "" || nameLength(name) != len(name) {
			return fmt.Errorf("%q can't name an environment variable: use letters, digits and _", name)
		}
	}
	return checkText(env...)
}

func checkExec(op *Exec) error {
	// Bash's exec would take it for an option, and dash's has no "--".
	if len(op.Argv) > 0 && strings.HasPrefix(op.Argv[0], "-") && !strings.Contains(op.Argv[0], "/") {
		return targetError(op.Argv[0], "No such file or directory")
	}
	err := errors.Join(checkText(op.Argv...), checkEnv(op.Env), checkText(op.Script, op.Shell, op.Dir))
	if op.Job != nil {
		err = errors.Join(err, checkJob(op.Job.ID, op.Job.Dir), checkText(op.Job.Note))
	}
	return err
}

func checkJob(id, dir string) error {
	if id == "" || id[0] == '.' || strings.ContainsFunc(id, func(r rune) bool { return r != '.' && r != '-' && !isNameRune(r) }) {
		return fmt.Errorf("%q names no job: %w", id, fs.ErrNotExist)
	}
	return checkText(dir)
}

func checkAttrs(a abi.Attrs) error {
	if a.Mode != nil && *a.Mode&^0o7777 != 0 {
		return fmt.Errorf("mode %o has more than permission bits", *a.Mode)
	}
	if strings.Contains(a.Owner+a.Group, ":") {
		return fmt.Errorf("owner %q and group %q can't hold a colon", a.Owner, a.Group)
	}
	return checkText(a.Owner, a.Group)
}

func isNameRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// nameLength is the length of the variable's name that text starts with.
func nameLength(text string) int {
	if text != "" && '0' <= text[0] && text[0] <= '9' {
		return 0
	}
	return len(text) - len(strings.TrimLeftFunc(text, isNameRune))
}

// anchor starts a path with / or ./, so that no utility takes it for an option
// and the shell can find its parent.
func anchor(path string) string {
	if path == "" || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "./") {
		return path
	}
	return "./" + path
}

// word is a path as shell text.
func word(path string) string { return shell.Quote(anchor(path)) }

// split divides a path without cleaning it, as ".." may cross a link.
func split(path string) (dir, name string) {
	path = anchor(strings.TrimRight(path, "/"))
	i := strings.LastIndexByte(path, '/')
	return path[:i+1], path[i+1:]
}
