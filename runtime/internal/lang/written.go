package lang

import (
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
)

// writtenTexts remembers the plain strings of the project's files, each by its own
// bytes: see [textIdentity]. Equal text from anywhere else is not among them.
type writtenTexts struct {
	mu    sync.Mutex
	texts map[textIdentity]writtenText
}

type writtenText struct {
	pos        problem.Pos
	expression *Template // once it has been used as one
}

// Written is [Engine.Text] for a string in one of the project's files. If it is plain
// text in Jinja's syntax, [Engine.AsExpression] knows it wherever it is handed on to.
func (e *Engine) Written(src string, s Syntax, pos problem.Pos) any {
	v := e.Text(src, s, pos)
	if _, plain := v.(string); !plain || s != Jinja || src == "" {
		return v
	}
	src = strings.Clone(src)
	w := &e.written
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.texts == nil {
		w.texts = map[textIdentity]writtenText{}
	}
	w.texts[identityOf(src)] = writtenText{pos: pos}
	return src
}

// AsExpression returns the expression that text spells, provided that text is a
// string from [Engine.Written], whole and unchanged.
func (e *Engine) AsExpression(text string) (*Template, error) {
	w := &e.written
	w.mu.Lock()
	defer w.mu.Unlock()
	found, ok := w.texts[identityOf(text)]
	if !ok {
		return nil, problem.New("this gave text to be used as an expression, and only text that stands whole in one of the project's files is evaluated").
			Fix("write the expression itself, without {{ }}; keep a shared one in a variable, as \"{{ a > b }}\"")
	}
	if found.expression == nil {
		found.expression = e.Expression(text, Jinja, found.pos)
		w.texts[identityOf(text)] = found
	}
	return found.expression, nil
}
