package manual

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

const introduction = `# Actions

This page is made by ` + "`go generate ./runtime/internal/author/manual`" + ` from the actions' own declarations; ` + "`drover doc ACTION`" + ` shows the same,
for a project's own modules too. Arguments, results and changes are those of ansible-core 2.20 and its
collections. An argument that is not listed, or is listed as refused, fails the task by its name, unless
[the real module](ansible.md#python-modules) can take over. An
action honours check mode unless it says otherwise, and says where it is untried on the real thing.

| action | what it does |
| --- | --- |
`

// Markdown returns the reference page for some plugins of one kind.
func Markdown(plugins []abi.Declaration) string {
	var out strings.Builder
	switch {
	case len(plugins) == 0:
	case plugins[0].Kind == abi.Action:
		out.WriteString(introduction)
	default:
		fmt.Fprintf(&out, "# Plugins of the kind %s\n\n| %[1]s | what it does |\n| --- | --- |\n", plugins[0].Kind)
	}
	for _, d := range plugins {
		fmt.Fprintf(&out, "| [%s](#%[1]s) | %s |\n", abi.ShortName(d.Name), cell(summary(d.Doc)))
	}
	for _, d := range plugins {
		p := describe(d)
		fmt.Fprintf(&out, "\n## %s\n\n%s\n\n%s\n", p.title, code(p.names), escape(p.doc))
		table := func(header string, entries []entry) {
			if len(entries) > 0 {
				fmt.Fprintf(&out, "\n| %s |\n|%s\n", header, strings.Repeat(" --- |", strings.Count(header, "|")+1))
			}
			for _, e := range entries {
				if e.name = code(e.name); e.kind != "" {
					e.name += " | " + e.kind
				}
				fmt.Fprintf(&out, "| %s | %s |\n", e.name, cell(e.text))
			}
		}
		table("argument | type | meaning", p.args)
		if len(p.notes) > 0 {
			fmt.Fprintf(&out, "\n%s\n", strings.Join(p.notes, " "))
		}
		table("refused | why", p.refused)
		table("returns | meaning", p.returns)
	}
	return printable(out.String())
}

func code(names string) string { return "`" + strings.ReplaceAll(names, ", ", "`, `") + "`" }

func cell(text string) string { return strings.ReplaceAll(escape(text), "|", `\|`) }

// escape makes plain text one paragraph, in which only backquotes are markup.
func escape(text string) string {
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
