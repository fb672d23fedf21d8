package secret

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
)

// formsOf returns a line of a secret as it is, and as filters and messages write it. A form may
// be quoted a second time, as by "to_json | quote", or in a message that shows a command's output.
func formsOf(line string) []string {
	forms := append([]string{line}, quoted(line)...)
	for _, form := range slices.Clone(forms[1:]) {
		forms = append(forms, quoted(form)...)
	}
	query := url.QueryEscape(line)
	component := strings.ReplaceAll(query, "+", "%20")
	return append(forms, query, component, strings.ReplaceAll(component, "%2F", "/"))
}

// escapable reports whether quoting a text may change r.
func escapable(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`\"'<>&`, r) }

var scriptSafe = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

// quoted returns the other ways in which a text stands between quotes, each once.
func quoted(text string) []string {
	if !strings.ContainsFunc(text, escapable) {
		return nil
	}
	// Only a text that is too large for any filter fails to encode.
	ascii, _ := pyjson.Encode(text, pyjson.Options{EnsureASCII: true})
	json, _ := pyjson.Encode(text, pyjson.Options{})
	yaml, _ := yamldata.Encode(text, yamldata.Options{Style: '"', Width: -1})
	forms := []string{
		inside(ascii), scriptSafe.Replace(inside(ascii)), inside(json),
		inside(yaml), yamlASCII(inside(yaml)), strings.ReplaceAll(text, "'", "''"),
		strings.ReplaceAll(text, "'", `'"'"'`), // for a shell
		inside(strconv.Quote(text)), inside(value.Repr(text)),
		strings.TrimPrefix(inside(value.Repr(`"`+text)), `"`), // Python escapes ' only beside a "
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == "" || form == text })
}

// inside returns what is between a text's outermost quotes.
func inside(text string) string {
	first, last := strings.IndexAny(text, `"'`), strings.LastIndexAny(text, `"'`)
	if first == last {
		return ""
	}
	return text[first+1 : last]
}

// yamlASCII escapes what is not ASCII, as PyYAML does by default.
func yamlASCII(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r <= '~':
			b.WriteRune(r)
		case r <= 0xFF:
			fmt.Fprintf(&b, `\x%02X`, r)
		case r <= 0xFFFF:
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			fmt.Fprintf(&b, `\U%08X`, r)
		}
	}
	return b.String()
}

// startsOf returns the first few bytes of a secret, and what those become if YAML folds it there.
func startsOf(secret string) []string {
	starts := []string{secret[:min(short, len(secret))]}
	for i := range len(starts[0]) {
		if secret[i] == ' ' {
			starts = append(starts, (secret[:i] + "\n   ")[:short])
		}
	}
	return starts
}

// lengthIn returns the length of a secret with which text begins, or 0. YAML folds a long
// line by writing a line break and an indent for one of its spaces.
func lengthIn(text, secret string) (n int) {
	for i := range len(secret) {
		switch {
		case n == len(text):
			return 0
		case text[n] == secret[i]:
			n++
		case text[n] == '\n' && secret[i] == ' ':
			n = len(text) - len(strings.TrimLeft(text[n+1:], " "))
			if strings.HasPrefix(text[n:], `\ `) && strings.HasPrefix(secret[i+1:], " ") {
				n++ // a backslash keeps a second space from counting as indent
			}
		default:
			return 0
		}
	}
	return n
}
