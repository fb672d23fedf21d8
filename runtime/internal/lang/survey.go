package lang

import (
	"context"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A Survey is what templates refer to, found by compiling them and no more.
type Survey struct {
	Variables []Use    // without a template's own, and the language's
	Optional  []string // variables whose absence is provided for, as by default
	Templates []Use    // files that are included, imported or extended
	Lookups   []Use
	// Faults are syntax errors and unknown functions, even in a branch that a run
	// would report only if it got there.
	Faults []error

	engine *Engine
	bound  []string
}

// A Use is one mention of a name. It is empty if only a run can tell.
type Use struct {
	Name string
	Pos  problem.Pos
	Term string // a lookup's first, if that is constant
}

// Survey looks at one template.
func (t *Template) Survey() *Survey {
	s := &Survey{engine: t.engine}
	_, err := t.build(&source{text: t.text, pos: t.pos, survey: s})
	return s.finish(err)
}

// SurveyFile looks at a template file. The options are as for [Engine.Render].
func (e *Engine) SurveyFile(ctx context.Context, path string, options value.Dict) *Survey {
	s, pos := &Survey{engine: e}, problem.Pos{File: path}
	syntax, err := syntaxOptions(options)
	var data []byte
	if err == nil {
		data, err = e.options.ReadFile(ctx, path)
	}
	if err != nil {
		s.Faults = append(s.Faults, problem.Locate(pos, err))
		return s
	}
	_, err = e.compileJinja(&source{text: strings.TrimPrefix(string(data), byteOrderMark), pos: pos, file: true, survey: s}, syntax)
	return s.finish(err)
}

func (s *Survey) finish(err error) *Survey {
	if err != nil {
		s.fault(err)
	}
	s.Variables = slices.DeleteFunc(s.Variables, func(u Use) bool {
		_, global := s.engine.globals[u.Name]
		return global || slices.Contains(s.bound, u.Name) || slices.Contains(implicitNames, u.Name)
	})
	return s
}

// Bound returns the names that a template sets, which the files that it includes see.
func (s *Survey) Bound() []string { return s.bound }

// implicitNames are those that loops, macros and blocks bind.
var implicitNames = []string{"loop", "caller", "varargs", "kwargs", "self", "super"}

func (s *Survey) fault(err error) {
	err = report(nil, err)
	if !slices.ContainsFunc(s.Faults, func(old error) bool { return old.Error() == err.Error() }) {
		s.Faults = append(s.Faults, err)
	}
}

// The compilers show each node to the methods below, which do nothing on a nil Survey.

func (s *Survey) variable(at site, name string) {
	if s != nil {
		s.Variables = append(s.Variables, Use{Name: name, Pos: at.pos()})
	}
}

func (s *Survey) lookup(at site, name, term string) {
	if s != nil {
		s.Lookups = append(s.Lookups, Use{name, at.pos(), term})
	}
}

func (s *Survey) expression(at site, x jinja.Expr) {
	if s == nil {
		return
	}
	switch x := x.(type) {
	case *jinja.Name:
		s.variable(at, x.Name)
	case *jinja.Macro:
		s.bound = append(s.bound, x.Params...)
	case *jinja.Filter:
		s.filter(at, x)
	case *jinja.Call:
		s.call(at, x)
	}
}

func (s *Survey) call(at site, x *jinja.Call) {
	switch callee, ok := x.Callee.(*jinja.Name); {
	case !ok:
	case callee.Name == "lookup" || callee.Name == "query" || callee.Name == "q":
		s.function(at, Lookup, constantText(x.Args.List, 0))
		s.lookup(at, constantText(x.Args.List, 0), constantText(x.Args.List, 1))
	case slices.Contains(s.bound, callee.Name): // a macro, which may test what it is given
		for _, arg := range slices.Concat(x.Args.List, x.Args.Values) {
			s.optional(arg)
		}
	}
}

func (s *Survey) filter(at site, x *jinja.Filter) {
	if x.Test {
		s.function(at, Test, x.Name)
	} else {
		s.function(at, Filter, x.Name)
	}
	filter, _ := fqcn.CutBuiltin(x.Name)
	switch args := x.Args.List; filter {
	case "default", "d", "defined", "undefined":
		if len(args) > 0 {
			s.optional(args[0])
		}
	case "map":
		s.function(at, Filter, constantText(args, 1))
	case "select", "reject":
		s.function(at, Test, constantText(args, 1))
	case "selectattr", "rejectattr":
		s.function(at, Test, constantText(args, 2))
	}
}

func (s *Survey) function(at site, kind Kind, name string) {
	if name == "" {
		return
	}
	if _, err := s.engine.find(kind, name); err != nil {
		s.fault(at.blame(err))
	}
}

// optional notes the variable that x starts from.
func (s *Survey) optional(x jinja.Expr) {
	switch x := x.(type) {
	case *jinja.Name:
		s.Optional = append(s.Optional, x.Name)
	case *jinja.Attr:
		s.optional(x.X)
	case *jinja.Index:
		s.optional(x.X)
	case *jinja.Filter:
		if len(x.Args.List) > 0 {
			s.optional(x.Args.List[0])
		}
	}
}

func constantText(args []jinja.Expr, i int) (text string) {
	if i < len(args) {
		if c, ok := args[i].(*jinja.Const); ok {
			text, _ = c.Value.(string)
		}
	}
	if strings.Contains(text, "{{") {
		return ""
	}
	return text
}

func (s *Survey) statement(at site, statement jinja.Stmt) {
	if s == nil {
		return
	}
	var file jinja.Expr
	switch x := statement.(type) {
	case *jinja.For:
		s.bind(x.Target)
	case *jinja.Set:
		s.bind(x.Target)
	case *jinja.With:
		for _, set := range x.Sets {
			s.bind(set.Target)
		}
	case *jinja.Import:
		file, s.bound = x.File, slices.Concat(s.bound, x.Names, x.Aliases, []string{x.As})
	case *jinja.Extends:
		file = x.File
	case *jinja.Include:
		if !x.IgnoreMissing {
			file = x.File
		}
	}
	if name := constantText([]jinja.Expr{file}, 0); name != "" {
		s.Templates = append(s.Templates, Use{Name: name, Pos: at.pos()})
	}
}

func (s *Survey) bind(target jinja.Expr) {
	switch target := target.(type) {
	case *jinja.Name:
		s.bound = append(s.bound, target.Name)
	case *jinja.List:
		for _, item := range target.Items {
			s.bind(item)
		}
	}
}

// native notes the variables that expr's ??, ?. and defined() provide for.
func (s *Survey) native(n ast.Node) {
	if s == nil {
		return
	}
	var guarded ast.Node
	switch n := n.(type) {
	case *ast.BinaryNode:
		if n.Operator == "??" {
			guarded = n.Left
		}
	case *ast.ChainNode:
		guarded = n.Node
	case *ast.CallNode:
		if dottedName(n.Callee) == "defined" && len(n.Arguments) == 1 {
			guarded = n.Arguments[0]
		}
	}
	if guarded != nil {
		ast.Find(guarded, func(n ast.Node) bool {
			if name, ok := n.(*ast.IdentifierNode); ok {
				s.Optional = append(s.Optional, name.Value)
			}
			return false
		})
	}
}
