package powershell

import (
	"fmt"
	"path"
	"strings"
)

// CommandLine joins a program's arguments so that it reads them back unchanged,
// by the rules of Microsoft's C runtime, which .NET follows on every system.
func CommandLine(program string, args []string) (string, error) {
	// Windows hands a batch file's line to cmd, which has rules of its own.
	extension := strings.ToLower(path.Ext(strings.TrimRight(program, ". ")))
	batch := extension == ".bat" || extension == ".cmd"
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case batch && strings.ContainsAny(arg, "\"%\r\n"):
			return "", fmt.Errorf(`%s is a batch file, which can't safely be given an argument with ", %% or a line end`, program)
		case arg == "" || strings.ContainsAny(arg, " \t\n\v\"") || batch && strings.ContainsAny(arg, "&|<>^(),;="):
			arg = quote(arg)
		}
		words[i] = arg
	}
	return strings.Join(words, " "), nil
}

// quote doubles the backslashes that come before a quotation mark.
func quote(arg string) string {
	quoted, slashes := []byte{'"'}, 0
	for _, c := range []byte(arg) {
		if c == '"' {
			quoted = append(quoted, strings.Repeat(`\`, slashes+1)...)
		}
		if slashes++; c != '\\' {
			slashes = 0
		}
		quoted = append(quoted, c)
	}
	return string(quoted) + strings.Repeat(`\`, slashes) + `"`
}
