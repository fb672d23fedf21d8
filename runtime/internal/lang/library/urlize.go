package library

import (
	"html"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

var (
	webAddress = lazyPattern(`(?i)^(`,
		`(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`,
		`|([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`,
		`|https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`,
		`)(:\d{1,5})?([/?#]\S*)?$`)
	mailAddress = lazyPattern(`^\S+@[\w][\w.-]*\.[\w]+$`)
	schemeName  = lazyPattern(`^[\w.+-]{2,}:/{0,2}$`)
	// surrounded parts a word, already escaped, from the punctuation around it.
	surrounded = lazyPattern(`^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`)
)

// A linker turns addresses into HTML links.
type linker struct {
	attributes string
	limit      int // characters of an address to show; negative for all
	schemes    []string
}

func urlize(c *call) any {
	rel := []string{"noopener"}
	if c.flag(2) {
		rel = append(rel, "nofollow")
	}
	if c.flag(4) {
		rel = append(rel, strings.Fields(c.text(4))...)
	}
	slices.Sort(rel)
	l := linker{attributes: ` rel="` + html.EscapeString(strings.Join(slices.Compact(rel), " ")) + `"`, limit: c.integerOr(1, -1)}
	if c.flag(3) {
		l.attributes += ` target="` + html.EscapeString(c.str(3)) + `"`
	}
	if c.Args[5] != nil {
		l.schemes = mapped(c.items(c.Args[5]), value.Str)
	}
	for _, scheme := range l.schemes {
		if !schemeName().MatchString(scheme) {
			return c.failf("%q is not a scheme such as ftp://", scheme)
		}
	}
	var parts []string
	for text := string(c.escaped(0)); text != ""; {
		gap := strings.TrimLeftFunc(text, not(pystr.IsSpace))
		rest := strings.TrimLeftFunc(gap, pystr.IsSpace)
		parts, text = append(parts, l.word(text[:len(text)-len(gap)]), gap[:len(gap)-len(rest)]), rest
	}
	return c.join(parts, "")
}

func (l linker) word(word string) string {
	groups := surrounded().FindStringSubmatch(word)
	before, middle, after := groups[1], groups[2], groups[3]
	// A closing bracket belongs to the address if the address opened it.
	for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		opened, taken := strings.Count(middle, pair[0]), 0
		if opened <= strings.Count(middle, pair[1]) {
			continue
		}
		for range min(opened, strings.Count(after, pair[1])) {
			taken += strings.Index(after[taken:], pair[1]) + len(pair[1])
		}
		middle, after = middle+after[:taken], after[taken:]
	}
	return before + l.link(middle) + after
}

func (l linker) link(text string) string {
	anchor := func(target, attributes, label string) string {
		return `<a href="` + target + `"` + attributes + ">" + label + "</a>"
	}
	mailbox, saysMail := strings.CutPrefix(text, "mailto:")
	switch {
	case webAddress().MatchString(text):
		label := text
		if runes := []rune(text); l.limit >= 0 && len(runes) > l.limit {
			label = string(runes[:l.limit]) + "..."
		}
		if !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
			text = "https://" + text
		}
		return anchor(text, l.attributes, label)
	case mailAddress().MatchString(mailbox) &&
		(saysMail || !strings.HasPrefix(text, "www.") && text[0] != '@' && !strings.Contains(text, ":")):
		return anchor("mailto:"+mailbox, "", mailbox)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return text != scheme && strings.HasPrefix(text, scheme) }):
		return anchor(text, l.attributes, text)
	}
	return text
}
