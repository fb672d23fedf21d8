package lang

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// maxExprNodes limits the size of one expression.
const maxExprNodes = 100_000

// compileExpr compiles one bare expression, or text with {{ }} in it.
func (e *Engine) compileExpr(src *source, bare bool) (*unit, error) {
	b := &exprBuilder{builder: builder{engine: e, src: src}}
	text := src.text
	if bare {
		return &unit{expression: b.compile(0, len(text), false)}, b.err
	}
	u := &unit{simple: true}
	for done := 0; done < len(text) && b.err == nil; {
		open := strings.Index(text[done:], "{{")
		if open != 0 {
			if open < 0 {
				open = len(text) - done
			}
			if at := findStatement(text[done : done+open]); at >= 0 {
				b.refuse(b.between(done+at, done+at+2), problem.New("syntax error: expr has no {%% %%}").
					Fix("use a ? b : c, map() or a template file; for the text itself, write { raw = … }"))
			}
			u.body = append(u.body, statement{b.between(done, done+open), printText(text[done : done+open])})
			done += open
			continue
		}
		end := closingBraces(text, done+2)
		switch {
		case end < 0:
			b.refuse(b.between(done, done+2), problem.New("syntax error: this {{ has no matching }}").Fix(`write {{ "{{" }} for the braces themselves`))
		case done == 0 && end+2 == len(text):
			u.expression = b.compile(2, end, false)
		default:
			p := b.compile(done+2, end, true)
			u.body = append(u.body, statement{b.between(done+2, end), printValue(p)})
		}
		done = end + 2
	}
	return u, b.err
}

// findStatement finds a tag such as {% if, which whoever is used to Jinja would
// not want copied out as text, or gives -1. A {%s} for printf is none.
func findStatement(text string) int {
	for at := 0; ; at += 2 {
		i := strings.Index(text[at:], "{%")
		if i < 0 {
			return -1
		}
		at += i
		rest := strings.TrimLeft(text[at+2:], "-+ \t")
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLetter))]
		switch word {
		case "if", "for", "set", "raw", "macro", "include", "import", "from", "filter", "with", "extends", "block", "call":
			return at
		}
	}
}

// closingBraces finds the }} that is outside every string and brace, or gives -1.
func closingBraces(text string, from int) int {
	var quote byte
	for i, depth := from, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != 0 && quote != '`':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case depth <= 0 && strings.HasPrefix(text[i:], "}}"):
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}

func (b *exprBuilder) between(start, end int) site {
	return site{b.src, jinja.Span{Start: start, End: end}}
}

// locate turns expr's place, in characters of the expression, into ours.
func (b *exprBuilder) locate(at file.Location) site {
	offset := func(i int) int { return b.offsets[min(max(i, 0), len(b.offsets)-1)] }
	return b.between(offset(at.From), offset(max(at.From, at.To)))
}

// compile compiles the expression between two offsets of the source.
func (b *exprBuilder) compile(start, end int, asText bool) *program {
	text := b.src.text[start:end]
	b.offsets, b.lowered = make([]int, 0, utf8.RuneCountInString(text)+1), 0
	for i := range text {
		b.offsets = append(b.offsets, start+i)
	}
	b.offsets = append(b.offsets, end)
	whole := b.between(end-len(strings.TrimLeft(text, " \t\r\n")), start+len(strings.TrimRight(text, " \t\r\n")))
	whole.span.End = max(whole.span.Start, whole.span.End)

	tree, err := parser.ParseWithConfig(joinPipedNames(text), &conf.Config{MaxNodes: maxExprNodes})
	if err != nil {
		at := whole
		if e, ok := errors.AsType[*file.Error](err); ok {
			at, err = b.locate(e.Location), errors.New(e.Message)
		}
		b.refuse(at, problem.New("syntax error: %w", err).Fix("%s", exprRemedy(text)))
		return nil
	}
	node := b.lower(tree.Node)
	if asText {
		node = whole.do(opExprText, node)
	}
	return b.program(whole, node)
}

// pipedDot stands for a dot in a piped function's name. Names may contain it.
const pipedDot = "$"

// joinPipedNames lets a name such as jinja.map follow a pipe, where expr's parser
// takes only a single word. The text keeps its length.
func joinPipedNames(text string) string {
	tokens, err := lexer.Lex(file.NewSource(text))
	if err != nil {
		return text // the parser will say why
	}
	runes := []rune(text)
	for i, t := range tokens {
		if !t.Is(lexer.Operator, "|") {
			continue
		}
		for j := i + 2; j < len(tokens) && tokens[j].Is(lexer.Operator, "."); j += 2 {
			runes[tokens[j].From] = rune(pipedDot[0])
		}
	}
	return string(runes)
}

// opExprText gives what a value looks like within text.
func opExprText(r *run, args []any) (any, error) {
	v, err := r.force(args[0], forText)
	switch {
	case err != nil:
		return nil, err
	case v == nil:
		return nil, problem.New("nil cannot be written into text").Fix(`give it a fallback, as in x ?? ""`)
	case v == Omit:
		return nil, problem.New("omit cannot be written into text").Fix("make it the whole value")
	}
	return exprText(v)
}

// exprText is expr's string(), except that lists and dicts come out as JSON.
func exprText(v any) (string, error) {
	switch v := v.(type) {
	case bool:
		return strconv.FormatBool(v), nil
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1e16 {
			return strconv.FormatFloat(v, 'f', 0, 64), nil
		}
	case []any, value.Tuple, value.Dict:
		return pyjson.Encode(v, pyjson.Options{})
	case nil, omit:
		return "", fmt.Errorf("%s has no text", exprType(v))
	}
	return value.Str(v), nil
}

// exprType is what expr's type() calls the resolved value v.
func exprType(v any) string {
	switch name := value.TypeName(v); name {
	case "NoneType":
		return "nil"
	case "str":
		return "string"
	case "list", "tuple":
		return "array"
	case "dict":
		return "map"
	case "_OmitType":
		return "omit"
	default:
		return name
	}
}
