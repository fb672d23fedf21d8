// Package pystr has those of Python's str methods that package strings lacks or
// does otherwise. Widths count characters, not bytes.
package pystr

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace reports whether Python takes r for white space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// Strip is s.strip().
func Strip(s string) string { return strings.TrimFunc(s, IsSpace) }

// Split is s.split(separator, limit). An empty separator stands for None, which
// splits at runs of white space. A negative limit is no limit.
func Split(s, separator string, limit int) []string {
	if limit < 0 || limit > len(s) {
		limit = len(s)
	}
	if separator != "" {
		return strings.SplitN(s, separator, limit+1)
	}
	var parts []string
	for s = strings.TrimLeftFunc(s, IsSpace); s != ""; s = strings.TrimLeftFunc(s, IsSpace) {
		end := strings.IndexFunc(s, IsSpace)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

// RSplit is [Split] working from the right.
func RSplit(s, separator string, limit int) []string {
	var parts []string
	for {
		start := strings.LastIndex(s, separator)
		size := len(separator)
		if separator == "" {
			if s = strings.TrimRightFunc(s, IsSpace); s == "" {
				break
			}
			start = strings.LastIndexFunc(s, IsSpace)
			_, size = utf8.DecodeRuneInString(s[max(start, 0):])
		}
		if start < 0 || len(parts) == limit {
			parts = append(parts, s)
			break
		}
		parts, s = append(parts, s[start+size:]), s[:start]
	}
	slices.Reverse(parts)
	return parts
}

// SplitLines is s.splitlines(keepEnds).
func SplitLines(s string, keepEnds bool) []string {
	var lines []string
	for s != "" {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size++
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines
}

// Center is s.center(width, fill).
func Center(s string, width int, fill string) string {
	missing := width - utf8.RuneCountInString(s)
	if width <= 0 || missing <= 0 {
		return s
	}
	left := missing/2 + missing&width&1
	return strings.Repeat(fill, left) + s + strings.Repeat(fill, missing-left)
}

// Upper is s.upper(), which turns ß into SS.
func Upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Lower is s.lower().
func Lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Fold is s.casefold().
func Fold(s string) string { return cases.Fold().String(s) }

// IsASCII is s.isascii().
func IsASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Capitalize is s.capitalize().
func Capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	if !IsASCII(s[:size]) {
		return cases.Title(language.Und).String(s[:size]) + Lower(s[size:])
	}
	return strings.ToUpper(s[:size]) + Lower(s[size:])
}

// Title is s.title(), for which a word is a run of letters that have a case.
func Title(s string) string {
	var b strings.Builder
	for s != "" {
		word := strings.TrimLeftFunc(s, func(r rune) bool { return !cased(r) })
		rest := strings.TrimLeftFunc(word, cased)
		b.WriteString(s[:len(s)-len(word)])
		b.WriteString(Capitalize(word[:len(word)-len(rest)]))
		s = rest
	}
	return b.String()
}

func cased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }
