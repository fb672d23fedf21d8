package manual

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/drover-run/drover/sdk/abi"
)

const width = 80

// Index returns a line for each plugin.
func Index(plugins []abi.Declaration) string {
	longest := 0
	for _, d := range plugins {
		longest = max(longest, len(abi.ShortName(d.Name)))
	}
	var out strings.Builder
	for _, d := range plugins {
		fmt.Fprintf(&out, "%-*s  %s\n", longest, abi.ShortName(d.Name), summary(d.Doc))
	}
	return printable(out.String())
}

// Text describes one plugin for a terminal.
func Text(d abi.Declaration) string {
	p := describe(d)
	var out strings.Builder
	if d.Kind != abi.Action {
		out.WriteString(string(d.Kind) + " ")
	}
	out.WriteString(p.title + " (" + p.names + ")\n\n" + wrap(p.doc, ""))
	list := func(heading string, entries []entry) {
		if len(entries) > 0 {
			out.WriteString("\n" + heading + ":\n")
		}
		for _, e := range entries {
			if e.kind != "" {
				e.name += " (" + e.kind + ")"
			}
			out.WriteString("  " + e.name + "\n" + wrap(e.text, "      "))
		}
	}
	list("Arguments", p.args)
	if len(p.notes) > 0 {
		out.WriteString("\n" + wrap(strings.Join(p.notes, " "), ""))
	}
	list("Refused", p.refused)
	list("Returns", p.returns)
	return printable(out.String())
}

func wrap(text, indent string) string {
	var out strings.Builder
	line := ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "`", "")) {
		if line != "" && len(indent)+len(line)+1+len(word) > width {
			out.WriteString(indent + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}

// printable keeps a stranger's module from sending commands to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
