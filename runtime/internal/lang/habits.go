package lang

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"
)

// This file finds the remedy for text that was written in another language.

// exprRemedy says how expr writes what failed to parse as text.
func exprRemedy(text string) string {
	const general = "this is expr's syntax, not Jinja's: see docs/expressions.md"
	tokens, err := lexer.Lex(file.NewSource(joinPipedNames(text)))
	if err != nil {
		if strings.Contains(err.Error(), "'~'") {
			return `join texts with +, as in name + ":" + string(port)`
		}
		return general
	}
	for i, t := range tokens {
		next := func(n int) lexer.Token { return tokens[min(i+n, len(tokens)-1)] }
		switch {
		case i == 0 && t.Is(lexer.Operator, "."):
			return "name the variable, as in item.enabled; only a predicate, as in filter(users, .enabled), may begin with a dot"
		case t.Is(lexer.Operator, "|") && next(1).Kind == lexer.Identifier && !next(2).Is(lexer.Bracket, "("):
			return fmt.Sprintf("a filter is a function here, and needs its parentheses: write %s()", strings.ReplaceAll(next(1).Value, pipedDot, "."))
		case i > 0 && t.Is(lexer.Identifier, "is") && endsValue(tokens[i-1]):
			return `a test is a function here, as in defined(x), !defined(x) or version(x, "2", ">")`
		case i > 0 && t.Is(lexer.Operator, "if") && endsValue(tokens[i-1]):
			return "write condition ? a : b"
		case i > 0 && t.Kind == lexer.Identifier && next(1).Is(lexer.Operator, "=") && (tokens[i-1].Value == "," || tokens[i-1].Value == "("):
			return fmt.Sprintf("an argument by name goes last, in named({%s: …})", t.Value)
		}
	}
	return general
}

func endsValue(t lexer.Token) bool {
	return t.Kind != lexer.Operator && !t.Is(lexer.Bracket, "(", "[", "{")
}

// goAction matches how an action of Go's templates begins, as docker, kubectl and Prometheus
// take them: {{.Name}}, {{ $labels.job }}, {{json .Config}}, {{printf "%s" .Name}}.
var goAction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{\{-?\s*(\$|\(?(\w+\s+(\(?\w+\s+|"[^"]*"\s+)*)?\.([A-Za-z_]|\s*-?\}\}))`)
})

// foreignRemedy says how to keep the braces around s as text, if they are another program's.
func (s site) foreignRemedy() string {
	text := s.src.text
	open := strings.LastIndex(text[:min(s.span.Start+2, len(text))], "{{")
	if open < 0 || strings.Contains(text[open:max(open, s.span.Start)], "}}") || !goAction().MatchString(text[open:]) {
		return ""
	}
	if s.src.syntax == Expr {
		if strings.HasPrefix(strings.TrimSpace(text[open+2:]), "$env") { // which is expr's own
			return ""
		}
		return `if these braces are for another program, write the whole value as { raw = "…" }, or only them as {{ "{{" }}`
	}
	return "if these braces are for another program, put {% raw %} and {% endraw %} around them"
}
