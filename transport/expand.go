package transport

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A variable is a name in one user's environment, or "~user".
type variable struct {
	who  Become
	name string
}

func (b *batch) addExpand(op *Expand) {
	values := map[string]*string{}
	for _, assignment := range op.Env {
		name, value, _ := strings.Cut(assignment, "=")
		values[name] = &value
	}
	var unknown []string
	b.mu.Lock()
	expand(op.Text, func(name string) *string {
		if _, known := values[name]; !known {
			if values[name], known = b.environment[variable{b.who, name}]; !known && !slices.Contains(unknown, name) {
				unknown = append(unknown, name)
			}
		}
		return nil
	})
	b.mu.Unlock()
	finish := func() { op.Expanded, op.Err = expand(op.Text, func(name string) *string { return values[name] }), nil }
	if len(unknown) == 0 && len(b.readers) == 0 {
		finish()
		return
	}
	text := ":"
	for _, name := range unknown {
		if name[0] == '~' {
			text += "; _da=" + name + `; printf %s "$_da"; [ "$_da" != '` + name + "' ]; _dsay $?"
		} else {
			text += "; _dvariable " + name + "; _dsay $?"
		}
	}
	b.add(shell.Read, text, func(ctx context.Context) (err error) {
		for _, name := range unknown {
			if values[name], err = b.readVariable(ctx, op, name); err != nil {
				return err
			}
		}
		finish()
		return nil
	})
}

// expandWords expands each word in place, before its owner's first step. That takes a round
// trip only if the target has to be asked.
func (b *batch) expandWords(ctx context.Context, owner Op, words, env []string) error {
	if !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "~") || strings.Contains(word, "$") }) {
		return nil
	}
	ops := make([]Expand, len(words))
	for i, word := range words {
		ops[i] = Expand{Expand: abi.Expand{Text: word}, Env: env}
		b.adding = &ops[i]
		b.addExpand(&ops[i])
	}
	b.adding = owner
	err := b.leaveShell(ctx)
	for i, op := range ops {
		if words[i] = op.Expanded; op.Err != nil {
			owner.Result().Err = op.Err
			return cmp.Or(err, errStop)
		}
	}
	return err
}

func (b *batch) readVariable(ctx context.Context, op Op, name string) (value *string, err error) {
	var text strings.Builder
	reply, err := b.look(ctx, op, &sink{w: &text, limit: 4 << 20}, b.dialer.stall)
	if err != nil {
		return nil, err
	}
	if reply.Status == 0 {
		value = new(text.String())
	}
	if name[0] != '~' { // a task may create the user, or move their home
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.environment == nil {
			b.environment = map[variable]*string{}
		}
		b.environment[variable{b.who, name}] = value
	}
	return value, nil
}

// expand replaces what lookup knows, and leaves the rest as it is written.
func expand(text string, lookup func(name string) *string) string {
	var out strings.Builder
	if first, _, _ := strings.Cut(text, "/"); isTilde(first) {
		name := first
		if name == "~" {
			name = "HOME"
		}
		if home := lookup(name); home != nil {
			if text = text[len(first):]; text == "" {
				return *home
			}
			out.WriteString(strings.TrimRight(*home, "/"))
		}
	}
	for {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		name := after[:nameLength(after)]
		reference := name
		if inner, ok := strings.CutPrefix(after, "{"); ok && strings.HasPrefix(inner[nameLength(inner):], "}") {
			name = inner[:nameLength(inner)]
			reference = "{" + name + "}"
		}
		value := new("$" + reference)
		if name != "" {
			if set := lookup(name); set != nil {
				value = set
			}
		}
		out.WriteString(*value)
		text = after[len(reference):]
	}
}

// isTilde reports whether text is ~ or ~user, and so safe to leave unquoted.
func isTilde(text string) bool {
	user, ok := strings.CutPrefix(text, "~")
	return ok && !strings.HasPrefix(user, "-") &&
		!strings.ContainsFunc(user, func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune(".-@", r) })
}
