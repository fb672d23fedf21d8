// Package version orders version strings by the four schemes of Ansible's
// version test. Each scheme reads a version into a key, and keys are compared
// part by part.
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A part is one piece of a key. Parts are ordered by kind, then within it.
type part struct {
	kind int
	text string // a number has no leading zeros, and may be of any size
}

const (
	lowest = iota
	numeric
	word
	highest
)

func number(digits string) part { return part{numeric, strings.TrimLeft(digits, "0")} }

func numberOrWord(s string) part {
	if strings.Trim(s, "0123456789") == "" {
		return number(s)
	}
	return part{word, s}
}

func compareParts(a, b part) int {
	if a.kind == numeric && b.kind == numeric && len(a.text) != len(b.text) {
		return cmp.Compare(len(a.text), len(b.text))
	}
	return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.text, b.text))
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var looseParts = pattern(`\d+|[a-z]+|[^\da-z.]+`)

// Loose compares runs of digits and of letters. It accepts any version, but
// cannot order a number against a word.
func Loose(a, b string) (int, error) {
	left, right := looseParts().FindAllString(a, -1), looseParts().FindAllString(b, -1)
	for i := range min(len(left), len(right)) {
		x, y := numberOrWord(left[i]), numberOrWord(right[i])
		if x.kind != y.kind {
			return 0, fmt.Errorf("%q and %q have no order: %q is compared with %q", a, b, left[i], right[i])
		}
		if order := compareParts(x, y); order != 0 {
			return order, nil
		}
	}
	return cmp.Compare(len(left), len(right)), nil
}

// compareBy reads both versions with syntax, and compares the keys of their groups.
func compareBy(a, b, example string, syntax *regexp.Regexp, key func(groups []string) []part) (int, error) {
	var keys [2][]part
	for i, text := range []string{a, b} {
		groups := syntax.FindStringSubmatch(text)
		if groups == nil {
			return 0, fmt.Errorf("%q is not a version of the form %s", text, example)
		}
		keys[i] = key(groups)
	}
	return slices.CompareFunc(keys[0], keys[1], compareParts), nil
}

var strictSyntax = pattern(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`)

// Strict compares versions of two or three numbers and an optional alpha or beta.
func Strict(a, b string) (int, error) {
	return compareBy(a, b, "1.2, 1.2.3 or 1.2.3b4", strictSyntax(), func(g []string) []part {
		key := []part{number(g[1]), number(g[2]), number(g[3])}
		if g[4] == "" {
			return append(key, part{kind: highest})
		}
		return append(key, part{word, g[4]}, number(g[5]))
	})
}

var semanticSyntax = pattern(strings.NewReplacer("NUMBER", `(0|[1-9]\d*)`, "ID", `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`).
	Replace(`^NUMBER\.NUMBER\.NUMBER(?:-(ID(?:\.ID)*))?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?\n?$`))

// Semantic compares by Semantic Versioning 2.0.
func Semantic(a, b string) (int, error) {
	return compareBy(a, b, "1.2.3 or 1.2.3-rc.1+build", semanticSyntax(), func(g []string) []part {
		key := []part{number(g[1]), number(g[2]), number(g[3])}
		if g[4] == "" {
			return append(key, part{kind: highest})
		}
		for id := range strings.SplitSeq(g[4], ".") {
			key = append(key, numberOrWord(id))
		}
		return key
	})
}

var pep440Syntax = pattern(`^\s*v?(?:(\d+)!)?(\d+(?:\.\d+)*)` +
	`(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
	`(?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d*))?` +
	`(?:[-_.]?(dev)[-_.]?(\d*))?` +
	`(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?\s*$`)

// PEP440 compares the versions of Python packages.
func PEP440(a, b string) (int, error) {
	return compareBy(strings.ToLower(a), strings.ToLower(b), "1.2, 1.2rc1 or 1!2.3.post4.dev5", pep440Syntax(), pep440Key)
}

func pep440Key(g []string) []part {
	epoch, release, phase, pre, post, dev, local := g[1], g[2], g[3], g[4], g[5]+g[7], g[9], g[10]
	isPost, isDev := g[5]+g[6] != "", g[8] != ""
	key := []part{number(epoch)}
	for digits := range strings.SplitSeq(release, ".") {
		key = append(key, number(digits))
	}
	for len(key) > 1 && key[len(key)-1].text == "" {
		key = key[:len(key)-1]
	}
	key = append(key, part{kind: lowest})
	switch {
	case phase != "":
		key = append(key, part{word, min(phase[:1], "c")}, number(pre))
	case isDev && !isPost:
		key = append(key, part{kind: lowest})
	default:
		key = append(key, part{kind: highest})
	}
	optional := func(present bool, digits string, absent int) part {
		if present {
			return number(digits)
		}
		return part{kind: absent}
	}
	key = append(key, optional(isPost, post, lowest), optional(isDev, dev, highest))
	for _, id := range strings.FieldsFunc(local, func(r rune) bool { return strings.ContainsRune("-_.", r) }) {
		p := numberOrWord(id)
		if p.kind == word { // here words come before numbers
			p.kind = lowest
		}
		key = append(key, p)
	}
	return key
}
