package files

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// Preserve is the mode that asks for the source's. An action that has a source
// replaces it by [Octal] of that file's mode.
const Preserve = "preserve"

const (
	permissionBits = 0o7777
	executeBits    = 0o111
)

// Octal writes a mode as results show it.
func Octal(mode int) string { return sdk.Sprintf("0%03o", mode) }

// ApplyMode returns the bits that an octal or symbolic mode makes of current.
func ApplyMode(mode string, current, umask int, directory bool) (int, error) {
	if n, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(mode), "0o"), 8, 64); err == nil {
		if n < 0 {
			return 0, sdk.Errorf("Invalid mode supplied, only permission info is allowed").Fix(`write it in octal and in quotes, as in "0644"`)
		}
		return int(n & permissionBits), nil // as chmod(2) passes over a file's type
	}
	for clause := range strings.SplitSeq(mode, ",") {
		var ok bool
		if current, ok = applyClause(clause, current, umask, directory); !ok {
			return 0, sdk.Errorf("mode must be in octal or symbolic form").
				Fix(sdk.Sprintf(`%q is neither; write it like "0644" or "u=rw,go=r"`, clause))
		}
	}
	return current, nil
}

// applyClause applies one part of a symbolic mode, such as ug+r-w.
func applyClause(clause string, mode, umask int, directory bool) (int, bool) {
	actions := strings.TrimLeft(clause, "ugoa")
	classes := clause[:len(clause)-len(actions)]
	if classes != "" {
		umask = 0
	}
	if classes == "" || classes == "a" {
		classes = "ugo"
	}
	if strings.Contains(classes, "a") || actions != "" && !strings.ContainsAny(actions[:1], "+-=") {
		return 0, false
	}
	for actions != "" {
		operator, letters := actions[0], actions[1:]
		if next := strings.IndexAny(letters, "+-="); next >= 0 {
			letters = letters[:next]
		}
		actions = actions[1+len(letters):]
		// Unlike chmod, Ansible lets each class see what the one before it came to.
		for _, class := range classes {
			who := [...]int{0o4700, 0o2070, 0o1007}[strings.IndexRune("ugo", class)]
			bits, ok := letterBits(letters, mode, umask, directory)
			switch {
			case !ok:
				return 0, false
			case operator == '+':
				mode |= bits & who
			case operator == '-':
				mode &^= bits & who
			default:
				mode = mode&^who | bits&who
			}
		}
	}
	return mode, true
}

// letterBits returns what letters such as rwX stand for, in all three classes.
func letterBits(letters string, mode, umask int, directory bool) (bits int, ok bool) {
	for _, letter := range letters {
		switch letter {
		case 'r':
			bits |= 0o444 &^ umask
		case 'w':
			bits |= 0o222 &^ umask
		case 'x':
			bits |= executeBits &^ umask
		case 'X':
			if directory || mode&executeBits != 0 {
				bits |= executeBits
			}
		case 's':
			bits |= 0o6000
		case 't':
			bits |= 0o1000
		case 'u', 'g', 'o':
			bits |= mode >> (3 * strings.IndexRune("ogu", letter)) & 7 * 0o111
		default:
			return 0, false
		}
	}
	return bits, true
}

// needsUmask reports whether the umask can bear on what mode comes to, either
// directly or through the bits that a new file starts with.
func needsUmask(mode string) bool {
	if mode == "" || mode == Preserve {
		return false
	}
	open, _ := ApplyMode(mode, 0o2777, 0, true)
	shut, _ := ApplyMode(mode, 0, 0o777, true)
	return open != shut
}

// Usual is the mode of a new file: all may read and write, but for the umask.
const Usual = "=rw"

// Either returns a mode for [Attrs.Probe] that observes enough for both a and b.
func Either(a, b string) string {
	if needsUmask(a) {
		return a
	}
	return b
}
