// Package localpath makes the controller's paths whole, as Ansible does. Playbooks
// build on them, as in "{{ playbook_dir }}/../files", so their form matters.
package localpath

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
)

// Current returns the current folder. Unlike [os.Getwd] it ignores $PWD, so the
// result is the same through whichever link a shell came there.
func Current() (string, error) {
	dir, err := syscall.Getwd()
	return dir, os.NewSyscallError("getwd", err)
}

// Abs is [filepath.Abs] from [Current].
func Abs(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	dir, err := Current()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, path), nil
}

// Expand applies [ExpandVars] and then [ExpandUser].
func Expand(path string) string { return ExpandUser(ExpandVars(path)) }

// ExpandUser replaces a leading ~ or ~user. It leaves an unknown user as it is.
func ExpandUser(path string) string {
	first, _, _ := strings.Cut(path, "/")
	name, ok := strings.CutPrefix(first, "~")
	if !ok {
		return path
	}
	home, ok := os.LookupEnv("HOME")
	if !ok || name != "" {
		account, err := user.Current()
		if name != "" {
			account, err = user.Lookup(name)
		}
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	if path = strings.TrimRight(home, "/") + path[len(first):]; path == "" {
		return "/"
	}
	return path
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([0-9A-Za-z_]+|\{[^}]*\})`) })

// ExpandVars replaces $NAME and ${NAME}. It leaves unknown ones, where [os.ExpandEnv] drops them.
func ExpandVars(s string) string {
	if !strings.Contains(s, "$") {
		return s
	}
	return reference().ReplaceAllStringFunc(s, func(written string) string {
		if v, ok := os.LookupEnv(strings.Trim(written[1:], "{}")); ok {
			return v
		}
		return written
	})
}
