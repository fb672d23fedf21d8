// Package jinja parses Jinja's syntax as Ansible configures it, and evaluates
// nothing. Call [Parse] for a template or [ParseExpression] for a condition.
//
// The tree is smaller than the syntax: a macro definition is a [Set] of a
// [Macro], and the bodies of set, filter and call blocks are expressions.
package jinja

// A Span is a range of bytes in the source.
type Span struct{ Start, End int }

// Where returns the span of the node that embeds s.
func (s Span) Where() Span { return s }

// An Error is a fault in the syntax.
type Error struct {
	Span
	Message string
}

func (e *Error) Error() string { return e.Message }

// An Expr is one of the expression types below.
type Expr interface{ Where() Span }

// The expressions.
type (
	// A Const is a literal: nil, a bool, an int, a float64 or a string.
	Const struct {
		Span
		Value any
	}
	// A Name is a variable.
	Name struct {
		Span
		Name string
	}
	// A List is [a, b], or (a, b) if Tuple is set.
	List struct {
		Span
		Items []Expr
		Tuple bool
	}
	// A Dict is {k: v}, its keys and values alternating.
	Dict struct {
		Span
		Pairs []Expr
	}
	// An Attr is X.Name.
	Attr struct {
		Span
		X    Expr
		Name string
	}
	// An Index is X[Key].
	Index struct {
		Span
		X, Key Expr
	}
	// A Slice is X[start:stop:step]. A bound that was left out is a nil Const.
	Slice struct {
		Span
		X      Expr
		Bounds [3]Expr
	}
	// A Unary is "not", "-" or "+" before X.
	Unary struct {
		Span
		Op string
		X  Expr
	}
	// A Binary is arithmetic, "~", "and" or "or".
	Binary struct {
		Span
		Op          string
		Left, Right Expr
	}
	// A Compare is a < b <= c, with one operator fewer than operands.
	Compare struct {
		Span
		Ops      []string
		Operands []Expr
	}
	// A Choice is "Then if If else Else". Else may be nil.
	Choice struct {
		Span
		If, Then, Else Expr
	}
	// A Call is Callee(Args).
	Call struct {
		Span
		Callee Expr
		Args   Args
	}
	// A Filter is "x | Name(...)", or "x is Name(...)" if Test is set. Its
	// input is the first of Args, and its span leaves the input out.
	Filter struct {
		Span
		Name string
		Args Args
		Test bool
	}
	// A Capture is what Body prints.
	Capture struct {
		Span
		Body []Stmt
	}
	// A Macro is a macro's definition, or the body of a call block.
	Macro struct {
		Span
		Name     string
		Params   []string
		Defaults []Expr // one for each of Params; nil where there is none
		Body     []Stmt
	}
)

// Args are the arguments of a call.
type Args struct {
	List     []Expr
	Names    []string
	Values   []Expr // one for each of Names
	Star     Expr   // *x, or nil
	StarStar Expr   // **x, or nil
}

// A Stmt is one of the statement types below.
type Stmt interface{ Where() Span }

// The statements. A target is a [Name], a [List] of targets or, in a [Set], an
// [Attr] of a namespace.
type (
	// A Text is printed as it is. White space control has been applied.
	Text struct {
		Span
		Text string
	}
	// A Print is {{ X }}.
	Print struct {
		Span
		X Expr
	}
	// An If holds each elif as an If in Else.
	If struct {
		Span
		Cond       Expr
		Then, Else []Stmt
	}
	// A For is a loop. Cond may be nil.
	For struct {
		Span
		Target, Items, Cond Expr
		Recursive           bool
		Body, Else          []Stmt
	}
	// A Set assigns X to Target.
	Set struct {
		Span
		Target, X Expr
	}
	// A With runs Body with variables of its own.
	With struct {
		Span
		Sets []*Set
		Body []Stmt
	}
	// An Include prints another template.
	Include struct {
		Span
		File                   Expr
		IgnoreMissing, Context bool
	}
	// An Import binds another template to As, or else its Names to Aliases.
	Import struct {
		Span
		File           Expr
		As             string
		Names, Aliases []string
		Context        bool
	}
	// An Extends names the parent template.
	Extends struct {
		Span
		File Expr
	}
	// A Block is a part that a child template may replace.
	Block struct {
		Span
		Name             string
		Scoped, Required bool
		Body             []Stmt
	}
)
