package web

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// visible spells out the characters that would hide or reorder text, as JSON does. Every page
// passes through it whole, so no template can forget to.
func visible(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if !unseen(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func unseen(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
}

var functions = template.FuncMap{
	"number": number,
	"noteOn": noteOn,
	"count":  count,
	"stamp":  stamp,
	"join":   strings.Join,
	"clock":  func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
	"class":  func(words string) string { return strings.ReplaceAll(words, " ", "-") },
}

func stamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

// number gives 12345 as "12,345".
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// count gives "1 host" or "2 hosts".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// containsFold reports whether text holds a part that is in lower case, in any case.
func containsFold(text, part string) bool {
	return part == "" || strings.Contains(strings.ToLower(text), part)
}
