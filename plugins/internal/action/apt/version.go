package apt

import (
	"cmp"
	"strings"
)

// compareVersions orders two Debian versions, as deb-version(7) describes.
func compareVersions(a, b string) int {
	x, y := splitVersion(a), splitVersion(b)
	return cmp.Or(comparePart(x[0], y[0]), comparePart(x[1], y[1]), comparePart(x[2], y[2]))
}

// splitVersion returns the epoch, the upstream version and the revision.
func splitVersion(version string) (parts [3]string) {
	if epoch, rest, ok := strings.Cut(version, ":"); ok {
		parts[0], version = epoch, rest
	}
	if i := strings.LastIndexByte(version, '-'); i >= 0 {
		version, parts[2] = version[:i], version[i+1:]
	}
	parts[1] = version
	return parts
}

// comparePart takes turns between text, letter by letter, and numbers.
func comparePart(a, b string) int {
	for a != "" || b != "" {
		if x, y := rank(a), rank(b); x != y {
			return cmp.Compare(x, y)
		} else if x != 0 {
			a, b = a[1:], b[1:]
			continue
		}
		var x, y string
		x, a = cutNumber(a)
		y, b = cutNumber(b)
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}

// rank orders first characters: ~, then a digit or the end, letters, and the rest.
func rank(text string) int {
	switch {
	case text == "" || '0' <= text[0] && text[0] <= '9':
		return 0
	case text[0] == '~':
		return -1
	case 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z':
		return int(text[0])
	}
	return int(text[0]) + 256
}

// cutNumber returns the leading digits, without zeros before them, and the rest.
func cutNumber(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}
