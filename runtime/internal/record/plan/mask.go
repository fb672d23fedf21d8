package plan

import (
	"regexp"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// A plan travels further than a run's output does, so what only looks like a secret is masked too.

const secretWord = `(?:password|passphrase|[_-]pass|[_-]passwd|[_-]pw|pwd|secret|token|credentials?|authorization|(?:api|access|auth|license|private|secret)[_-]?key)`

var (
	namesSecret = regexp.MustCompile(`(?i)(?:^pass|^passwd|^pw|` + secretWord + `)$`)
	secretName  = regexp.MustCompile(`(?i)(?:^pass$|^passwd$|^pw$|` + secretWord + `)(?:$|[_-])`)
	secretText  = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(` + secretWord + `["']?[ \t]*(?:=>|[:=])[ \t]*(?:bearer |basic )?|--` + secretWord + ` +)(?:"[^"\n]+"|'[^'\n]+'|[^\s"']+)`),
		regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+(@)`),         // in a URL
		regexp.MustCompile(`(\$[0-9a-z]{1,2}\$)[\w$=,./+]{16,}`), // a password's hash
	}
)

// suspicious is a quick test that every text passes in which secretText finds something.
func suspicious(text string) bool {
	text = strings.ToLower(text)
	for _, word := range []string{"pass", "pw", "secret", "token", "credential", "auth", "key", "://", "$"} {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// A mask hides the run's secrets, and what looks like one.
type mask struct{ known *secret.Set }

// learnSecrets follows the run. To the secrets that it met, it adds the texts that stand under a
// secret's name in the project's files, in -e, or in a task's arguments.
func (w *planner) learnSecrets() {
	known, seen := new(secret.Set), map[*source.Node]bool{}
	for _, text := range w.project.Reader.Secrets().Since(0) {
		known.Add(text)
	}
	learn := func(name, v any) {
		const shortest = 6 // a shorter word is part of too much else
		if text, _ := v.(string); len(text) >= shortest && text[0] != '/' && !strings.Contains(text, "{{") && namesSecret.MatchString(value.Str(name)) && name != "update_password" {
			known.Add(text)
		}
	}
	var inValue func(v any)
	inValue = func(v any) {
		items, _ := v.([]any)
		for _, item := range items {
			inValue(item)
		}
		members, _ := v.(value.Dict)
		for name, member := range members.All() {
			learn(name, member)
			inValue(member)
		}
	}
	var inFile func(n *source.Node)
	inFile = func(n *source.Node) {
		if n == nil || seen[n] || n.Kind == source.Scalar {
			return
		}
		seen[n] = true
		for _, item := range n.Items {
			inFile(item)
		}
		for _, f := range n.Fields {
			if inFile(f.Node); f.Node != nil && f.Tag != source.Vault {
				learn(f.Key, f.Scalar)
			}
		}
	}
	for _, path := range w.project.Reader.Parsed() {
		if source.Lasting(path) {
			n, _ := w.project.Reader.File(path) // the run has dealt with any fault
			inFile(n)
		}
	}
	for _, layer := range w.project.ExtraVars {
		for name, v := range layer {
			inValue(value.DictOf(name, unevaluated(v.Value)))
		}
	}
	for _, f := range w.findings {
		inValue(f.args)
	}
	w.mask = mask{known}
}

// name masks a text in which nothing needs to be guessed at.
func (m mask) name(text string) string { return strings.ToValidUTF8(m.known.Text(text), "\ufffd") }

func (m mask) text(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(m.name(text)) {
		if suspicious(line) {
			for _, pattern := range secretText {
				line = pattern.ReplaceAllString(line, "${1}"+secret.Mask+"${2}")
			}
		}
		masked.WriteString(line)
	}
	return masked.String()
}

// value masks the texts in v, and whatever a secret's name stands for.
func (m mask) value(v any) any {
	switch v := v.(type) {
	case string:
		return m.text(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = m.value(item)
		}
		return items
	case value.Dict:
		for name, member := range v.All() {
			if _, plain := member.(bool); !plain && member != nil && name != "update_password" && secretName.MatchString(value.Str(name)) {
				v = v.Set(name, secret.Mask)
			} else {
				v = v.Set(name, m.value(member))
			}
		}
		return v
	}
	masked, _ := m.known.Value(v)
	return masked
}
