package playbook

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// This file reads the one-line form of arguments: src=a dest="{{ b }} c".

// A word ends at a space or a line's end that is outside quotes and templates.
type word struct {
	text string
	gap  string // the spaces and line ends after it
}

// splitWords cuts text into words. Open is the quote or the template that the
// last one leaves unclosed.
func splitWords(text string, syntax lang.Syntax) (words []word, open string) {
	for text != "" {
		var w word
		var end int
		end, open = wordEnd(text, syntax)
		rest := strings.TrimLeft(text[end:], " \n")
		w.text, w.gap, text = text[:end], text[end:len(text)-len(rest)], rest
		words = append(words, w)
	}
	return words, open
}

func wordEnd(text string, syntax lang.Syntax) (end int, open string) {
	marks := []string{"{{", "}}", "{%", "%}", "{#", "#}"}
	if syntax == lang.Expr {
		marks = marks[:2]
	}
	var quote byte
	var depths [3]int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case (c == ' ' || c == '\n') && quote == 0 && depths == [3]int{}:
			return i, ""
		case (c == '"' || c == '\'') && (i == 0 || text[i-1] != '\\'):
			switch quote {
			case 0:
				quote = c
			case c:
				quote = 0
			}
		case i+1 < len(text):
			if m := slices.Index(marks, text[i:i+2]); m >= 0 {
				depths[m/2] = max(0, depths[m/2]+1-2*(m%2))
				i++
			}
		}
	}
	if quote != 0 {
		return len(text), string(quote)
	}
	if kind := slices.IndexFunc(depths[:], func(depth int) bool { return depth > 0 }); kind >= 0 {
		return len(text), marks[2*kind]
	}
	return len(text), ""
}

// A Pair is one name=value.
type Pair struct{ Name, Value string }

// SplitPairs reads text such as `a=1 b="x y"`, which must hold nothing else.
func SplitPairs(text string) ([]Pair, error) {
	pairs, free, err := splitArguments(text, lang.Jinja, false)
	if err == nil && strings.TrimSpace(free) != "" {
		err = problem.New("some words are not of the form name=value").
			Fix(`put quotes around a value that holds spaces, inside the shell's own: 'name="two words"'`)
	}
	return pairs, err
}

// commandOptions are the only names that are arguments within a command line.
var commandOptions = []string{"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}

// splitArguments separates the pairs in text from its free-form part.
func splitArguments(text string, syntax lang.Syntax, command bool) (pairs []Pair, free string, err error) {
	words, open := splitWords(text, syntax)
	// A script may have an apostrophe in a comment, but that must not hide an option.
	if open != "" && (!command || endsInOption(words[len(words)-1].text)) {
		return nil, "", problem.New("the arguments have a %s that is never closed", open).Fix("close it, or write the arguments as a map")
	}
	var kept []word
	for _, w := range words {
		if name, text, ok := cutPair(w.text); ok && (!command || slices.Contains(commandOptions, name)) {
			pairs = append(pairs, Pair{name, unquote(strings.TrimSpace(unescape(text)))})
		} else {
			kept = append(kept, w)
		}
	}
	if last := len(kept) - 1; last >= 0 && kept[last] != words[len(words)-1] {
		kept[last].gap = strings.TrimRight(kept[last].gap, " ")
	}
	var line strings.Builder
	for _, w := range kept {
		if syntax == lang.Jinja {
			w = w.respaced()
		}
		line.WriteString(w.text + w.gap)
	}
	return pairs, line.String(), nil
}

// endsInOption reports whether the last line of text has one of commandOptions after a space.
func endsInOption(text string) bool {
	text = strings.TrimSpace(text)
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return slices.ContainsFunc(commandOptions, func(name string) bool { return strings.Contains(line, " "+name+"=") })
}

// respaced makes the small changes that Ansible makes to a command line. They
// show in a here-document, and so in the files that it writes.
func (w word) respaced() word {
	if before, after, ends := strings.Cut(w.gap, "\n"); ends && w.text == `\` {
		return word{gap: before + strings.TrimPrefix(after, " ")} // a continued line is joined to the next
	}
	if strings.HasSuffix(w.gap, "\n ") {
		w.gap = strings.TrimSuffix(w.gap, " ")
	}
	if strings.Count(w.text, "=") == strings.Count(w.text, `\=`) {
		w.text = strings.ReplaceAll(w.text, `\=`, "=")
	}
	return w
}

// cutPair splits a word at its first "=" outside any template.
func cutPair(w string) (name, text string, ok bool) {
	depth := 0
	for i, c := range w {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth > 0:
		case c == '"' || c == '\'' || c == '\\':
			return "", "", false
		case c == '=':
			return strings.TrimSpace(w[:i]), w[i+1:], i > 0
		}
	}
	return "", "", false
}

func unquote(s string) string {
	if last := len(s) - 1; last > 0 && (s[0] == '"' || s[0] == '\'') && s[last] == s[0] && s[last-1] != '\\' {
		return s[1:last]
	}
	return s
}

// unescape decodes Python's escapes, such as \n and \u00e9. It leaves any other
// backslash, and those of octal escapes, which a regular expression needs.
func unescape(s string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		s = after
		if s != "" && (s[0] == '"' || s[0] == '\'') {
			continue
		}
		r, _, rest, err := strconv.UnquoteChar(`\`+s[:min(len(s), 9)], 0)
		if err != nil || s[0] >= '0' && s[0] <= '7' {
			out.WriteByte('\\')
			continue
		}
		out.WriteRune(r)
		s = s[min(len(s), 9)-len(rest):]
	}
}
