// Package winpath takes Windows paths apart and puts them together. Both \ and /
// part their names, and a path may begin with a drive, a share or \\?\.
package winpath

import (
	"strings"

	"github.com/drover-run/drover/sdk"
)

// Separators are the characters between a path's names.
const Separators = `\/`

// SplitDrive parts a path after its drive letter or its \\server\share.
func SplitDrive(path string) (drive, rest string) {
	const longShare = `\\?\UNC\`
	plain, end := strings.ReplaceAll(path, "/", `\`), 0
	switch {
	case strings.HasPrefix(strings.ToUpper(plain), longShare):
		end = len(longShare)
	case strings.HasPrefix(plain, `\\`):
		end = 2
	case len(plain) > 1 && plain[1] == ':' && plain[0] != '\\':
		return path[:2], path[2:]
	default:
		return "", path
	}
	parts := strings.SplitN(plain[end:], `\`, 3)
	if len(parts) < 3 {
		return path, ""
	}
	end += len(parts[0]) + 1 + len(parts[1])
	return path[:end], path[end:]
}

// Split parts a path before its last name, which is empty after a final separator.
func Split(path string) (dir, name string) {
	drive, rest := SplitDrive(path)
	cut := strings.LastIndexAny(rest, Separators) + 1
	if dir = strings.TrimRight(rest[:cut], Separators); dir == "" {
		dir = rest[:min(cut, 1)]
	}
	return drive + dir, rest[cut:]
}

// Base returns a path's last name.
func Base(path string) string {
	_, name := Split(path)
	return name
}

// Join puts a relative path below dir. It uses backslashes, unless dir is written
// with slashes alone.
func Join(dir, below string) string {
	if below == "" {
		return dir
	}
	from, to := "/", `\`
	if strings.Contains(dir, from) && !strings.Contains(dir, to) {
		from, to = to, from
	}
	return strings.TrimRight(dir, Separators) + to + strings.ReplaceAll(below, from, to)
}

// IsRoot reports whether path names the top of a drive or a share.
func IsRoot(path string) bool {
	_, rest := SplitDrive(path)
	return strings.Trim(rest, Separators+". ") == "" && (rest == "" || strings.IndexAny(rest, Separators) == 0)
}

// Check refuses a path that no file can have. Nothing would be found there, and that
// must not pass for an answer to a pattern, or to a \t that was read as a tab.
func Check(path string) error {
	_, rest := SplitDrive(path)
	drive, _, hasDrive := strings.Cut(path, ":")
	switch {
	case strings.TrimSpace(path) == "":
		return sdk.Errorf("the path is empty").Fix("check the variables that it is made of")
	case hasDrive && len(drive) > 1 && !strings.ContainsAny(drive, Separators+"."):
		return sdk.Errorf("the path %s is on the PowerShell drive %s:, and not in the file system", path, drive).
			Fix("begin it with a drive letter or a share; for the registry and other providers, use win_powershell")
	case strings.ContainsAny(rest, forbidden):
		return sdk.Errorf("the path %s holds one of %s, which Windows does not allow", path, forbidden).Fix("name one file or folder, without quotes or wildcards")
	}
	return CheckEscapes(path)
}

// CheckEscapes is the part of [Check] that holds for a pattern of any provider too.
func CheckEscapes(path string) error {
	if !strings.ContainsFunc(path, isControl) {
		return nil
	}
	return sdk.Errorf("the path %q holds a control character", path).
		Fix(`\t and \n are escapes in double quotes and in name=value: write it as name: 'value', or double each \`)
}

const forbidden = `*?"<>|`

func isControl(r rune) bool { return r < ' ' }

// ValidName reports whether Windows would keep a file under this very name. It
// drops final dots and spaces, takes a colon for a stream, and NUL for a device.
func ValidName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	port := len(stem) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && '1' <= stem[3] && stem[3] <= '9'
	device := port || stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL"
	return name != "" && !device && name == strings.TrimRight(name, ". ") &&
		!strings.ContainsAny(name, forbidden+Separators+":") && !strings.ContainsFunc(name, isControl)
}
