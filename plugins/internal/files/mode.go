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
		if n < 0 || n > permissionBits {
			return 0, sdk.Errorf("Invalid mode supplied, only permission info is allowed").
				Fix(`write four octal digits at most, in quotes, as in "0644"`)
		}
		return int(n), nil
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
	if actions == "" || !strings.ContainsAny(actions[:1], "+-=") {
		return 0, false
	}
	who := 0
	for _, class := range clause[:len(clause)-len(actions)] {
		who |= [...]int{0o4700, 0o2070, 0o1007, permissionBits}[strings.IndexRune("ugoa", class)]
	}
	allowed := who
	if who == 0 {
		who, allowed = permissionBits, permissionBits&^umask
	}
	for actions != "" {
		operator, letters := actions[0], actions[1:]
		if next := strings.IndexAny(letters, "+-="); next >= 0 {
			letters = letters[:next]
		}
		actions = actions[1+len(letters):]
		bits, ok := letterBits(letters, mode, directory)
		switch {
		case !ok:
			return 0, false
		case operator == '+':
			mode |= bits & allowed
		case operator == '-':
			mode &^= bits & allowed
		default:
			mode = mode&^who | bits&allowed
		}
	}
	return mode, true
}

// letterBits returns what letters such as rwX stand for, in all three classes.
func letterBits(letters string, mode int, directory bool) (bits int, ok bool) {
	for _, letter := range letters {
		switch letter {
		case 'r':
			bits |= 0o444
		case 'w':
			bits |= 0o222
		case 'x':
			bits |= executeBits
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
	open, _ := ApplyMode(mode, 0o777, 0, true)
	shut, _ := ApplyMode(mode, 0, 0o777, true)
	return open != shut
}

// Either returns a mode for [Attrs.Probe] that observes enough for both a and b.
func Either(a, b string) string {
	if needsUmask(a) {
		return a
	}
	return b
}
