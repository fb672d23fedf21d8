package yamldata

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const quoteTemplates = `quote a value that starts with {{, as in: name: "{{ value }}"`

// syntaxError words the library's error for a playbook's author. It never quotes
// the line, which may hold a secret.
func (p Parser) syntaxError(data []byte, err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return p.at(0, "invalid YAML: %w", err)
	}
	lines := strings.Split(string(data), "\n")
	if e.Stage == yaml.ReaderStage {
		return p.at(firstUnreadable(lines), "invalid YAML: %s", e.Message).Fix("save the file as UTF-8, without control characters")
	}
	line := min(e.Mark.Line, len(lines))
	if strings.Contains(e.Message, "max depth") {
		return p.at(line, "lists and maps nest deeper than the limit of %d", MaxDepth)
	}
	fault := p.at(line, "invalid YAML: %s", e.Message)
	if e.ContextMsg != "" && e.ContextMark.Line != line {
		fault = p.at(line, "invalid YAML: %s, %s that starts on line %d", e.Message, e.ContextMsg, e.ContextMark.Line)
	}
	for _, n := range []int{line, e.ContextMark.Line} {
		if n >= 1 && n <= len(lines) && fault.Remedy == "" {
			fault.Remedy = remedy(strings.TrimRight(lines[n-1], "\r"), e.Message)
		}
	}
	if fault.Remedy == "" {
		fault.Remedy = "check the indentation, quotes and brackets here and on the lines above"
	}
	return fault
}

func firstUnreadable(lines []string) int {
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' }) {
			return i + 1
		}
	}
	return 0
}

// remedy recognises the classic mistakes, by the line and the library's message.
func remedy(line, message string) string {
	const value = `^\s*(- +)*([\w.-]+: +)?` // up to where a line's value starts
	for _, m := range []struct{ line, message, remedy string }{
		{`^ *\t`, "", "indent with spaces; YAML allows no tabs there"},
		{value + `\{[{%]`, "", quoteTemplates},
		{``, "unknown escape", `inside "double quotes" write a backslash as \\, or use 'single quotes'`},
		{``, "unknown anchor", "quote a value that starts with *, or define the anchor above its alias"},
		{value + `("[^"]*"|'[^']*') *[^\s:#]`, "", "a value that starts with a quote must end with it; wrap the whole value in the other kind of quotes"},
		{value + "[*&%@`]", "", "quote a value that starts with * & % @ or `"},
		{`^\s*(- +)*[\w.-]+: +[^"'{\[].*:( |$)`, "", `quote a value that holds ": "`},
		{``, "end of stream", "close the quote or bracket that was opened"},
	} {
		if strings.Contains(message, m.message) && regexp.MustCompile(m.line).MatchString(line) {
			return m.remedy
		}
	}
	return ""
}
