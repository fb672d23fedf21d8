// Package confine reads the grants "paths" and "commands", which narrow what a plugin
// may do on a target. It compares texts, and never looks at a target.
package confine

import (
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

const (
	below    = "/**"
	wildcard = "*"
)

// Paths are patterns of absolute paths. A * stands for any part of one name, and a final
// /** for a folder and all that is below it. No other character is special.
type Paths []string

// CheckPath says why a text is no pattern.
func CheckPath(pattern string) error {
	switch root, _ := strings.CutSuffix(pattern, below); {
	case !path.IsAbs(pattern) || path.Clean(pattern) != pattern || strings.ContainsRune(pattern, 0):
		return problem.New("paths cannot have %.200q", pattern).Fix(`write a whole POSIX path, without ~, . or .. or a final slash, such as "/etc/nginx/**"`)
	case strings.Contains(root, "**"):
		return problem.New("paths cannot have %.200q", pattern).Fix("put ** only at the end, after a slash")
	}
	return nil
}

// Hold reports whether a clean, absolute path is among p.
func (p Paths) Hold(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return matches(pattern, name) })
}

// HoldTree reports whether a clean, absolute path is among p with all that may be below it.
func (p Paths) HoldTree(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return strings.HasSuffix(pattern, below) && matches(pattern, name) })
}

// Cover reports whether p holds every path that another pattern does.
func (p Paths) Cover(pattern string) bool {
	// Only a * of p can match a * of the pattern, and then it matches all that that one does.
	if root, tree := strings.CutSuffix(pattern, below); tree {
		return p.HoldTree(root)
	}
	return p.Hold(pattern)
}

func matches(pattern, name string) bool {
	root, tree := strings.CutSuffix(pattern, below)
	wanted, given := names(root), names(name)
	if tree && len(given) > len(wanted) {
		given = given[:len(wanted)]
	}
	return slices.EqualFunc(wanted, given, matchesName)
}

func names(p string) []string { return strings.FieldsFunc(p, func(r rune) bool { return r == '/' }) }

func matchesName(pattern, name string) bool {
	parts := strings.Split(pattern, wildcard)
	rest, ok := strings.CutPrefix(name, parts[0])
	if !ok || len(parts) == 1 {
		return pattern == name
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// Commands are argument lists. An argument "*" stands for any one that does not begin
// with - or +, which programs take for an option.
type Commands [][]string

// CheckCommand says why an argument list cannot be granted.
func CheckCommand(argv []string) error {
	if len(argv) == 0 || argv[0] == "" || argv[0] == wildcard || argv[0][0] == '-' || strings.Contains(argv[0], "/") && !path.IsAbs(argv[0]) {
		return problem.New("commands cannot have %.200q", argv).Fix(`begin each with a program's name or its whole path, as in [["nginx", "-t"]]`)
	}
	return nil
}

// Allow reports whether an argument list is among c. If it has wildcards itself, so is
// every list that it stands for.
func (c Commands) Allow(argv []string) bool {
	return slices.ContainsFunc(c, func(granted []string) bool {
		return slices.EqualFunc(granted, argv, func(granted, given string) bool {
			return granted == given || granted == wildcard && given != "" && given[0] != '-' && given[0] != '+'
		})
	})
}
