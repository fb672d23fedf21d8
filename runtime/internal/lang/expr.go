package lang

import "errors"

func builtins() map[string]*Func { return nil }

func (e *Engine) compileExpr(*source, bool) (*unit, error) {
	return nil, errors.New("expr syntax is not supported")
}
