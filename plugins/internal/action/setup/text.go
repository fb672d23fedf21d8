package setup

import (
	"strconv"
	"strings"
)

// lines returns the lines of text that are not empty.
func lines(text string) []string {
	var all []string
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			all = append(all, line)
		}
	}
	return all
}

// settings reads lines of the form "name SEPARATOR value", without the quotes
// around a value. The last of a name holds.
func settings(text, separator string) map[string]string {
	all := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		if name, v, ok := strings.Cut(line, separator); ok {
			all[strings.TrimSpace(name)] = strings.Trim(strings.TrimSpace(v), `"'`)
		}
	}
	return all
}

// word returns the word of text at index i, or "".
func word(text string, i int) string {
	for w := range strings.FieldsSeq(text) {
		if i--; i < 0 {
			return w
		}
	}
	return ""
}

// wordAfter returns the word that follows key in text, or "".
func wordAfter(text, key string) string {
	found := false
	for w := range strings.FieldsSeq(text) {
		if found {
			return w
		}
		found = w == key
	}
	return ""
}

// number reads the first word of text as an integer, or returns 0.
func number(text string) int {
	n, _ := strconv.Atoi(word(text, 0))
	return n
}

// before returns text up to the first separator.
func before(text, separator string) string {
	first, _, _ := strings.Cut(text, separator)
	return first
}

// between returns the text between the first open and the next end, or "".
func between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	return before(rest, end)
}

func base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
