package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A reader makes a description from syntax alone, so that it works while the
// package's generated methods are missing or stale.
type reader struct {
	*description
	files   *token.FileSet
	syntax  map[*decl]ast.Expr
	faults  []error
	members map[string][]member // by their type
}

func read(dir string) (*description, error) {
	r := reader{
		description: &description{byName: map[string]*decl{}, constants: map[string]string{}, codecs: map[string]string{}},
		files:       token.NewFileSet(), syntax: map[*decl]ast.Expr{}, members: map[string][]member{},
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(path) == generatedGo {
			continue
		}
		file, err := parser.ParseFile(r.files, path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, d := range file.Decls {
			r.declaration(d)
		}
	}
	for _, d := range r.decls {
		if d.role == fromHost {
			r.reach(d, toGuest)
		} else if d.isMessage() {
			r.reach(d, toHost)
		}
	}
	r.decls = slices.DeleteFunc(r.decls, func(d *decl) bool { return d.way == 0 })
	return r.description, errors.Join(r.faults...)
}

func (r *reader) fault(at ast.Node, format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf("%s: %s", r.files.Position(at.Pos()), fmt.Sprintf(format, args...)))
}

func (r *reader) declaration(node ast.Decl) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		r.method(node)
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				r.typeSpec(spec, cmp.Or(spec.Doc, node.Doc))
			case *ast.ValueSpec:
				r.valueSpec(spec)
			}
		}
	}
}

// method notes the types that Fields can write and read.
func (r *reader) method(f *ast.FuncDecl) {
	if f.Recv == nil {
		return
	}
	receiver, params := types.ExprString(f.Recv.List[0].Type), f.Type.Params.List
	switch name := f.Name.Name; {
	case receiver == "*Fields" && f.Name.IsExported() && len(params) == 2 && name != bytesCodec:
		r.codecs[strings.TrimPrefix(types.ExprString(params[1].Type), "*")] = name
	case ast.IsExported(strings.TrimPrefix(receiver, "*")) && (name == "Fields" || name == "MessageName"):
		r.fault(f, "%s is generated\n  fix: delete this method", name)
	}
}

func (r *reader) typeSpec(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	d := &decl{name: spec.Name.Name, wire: snake(spec.Name.Name), doc: doc.Text(), pos: r.files.Position(spec.Pos())}
	body, isStruct := spec.Type.(*ast.StructType)
	switch {
	case isStruct && slices.ContainsFunc(body.Fields.List, isOutcome):
		d.role = operation
	case isStruct:
		d.role = record
	case types.ExprString(spec.Type) == "string":
		d.role = choice
	default:
		return
	}
	for _, comment := range cmp.Or(doc, new(ast.CommentGroup)).List {
		if words, ok := strings.CutPrefix(comment.Text, "//abi:"); ok {
			r.directive(d, comment, words)
		}
	}
	r.decls, r.byName[d.name], r.syntax[d] = append(r.decls, d), d, spec.Type
}

func isOutcome(f *ast.Field) bool { return f.Names == nil && types.ExprString(f.Type) == "Outcome" }

func (r *reader) directive(d *decl, at ast.Node, words string) {
	first, rest, _ := strings.Cut(words, " ")
	embeds := d.role == operation
	if d.role = role(first); !slices.Contains([]role{operation, helper, command, fromHost}, d.role) {
		r.fault(at, "there is no directive %q\n  fix: choose from operation, helper, command and host", first)
	} else if d.hasReply() != embeds {
		r.fault(at, "%s must embed Outcome if, and only if, it is an operation or a helper", d.name)
	} else if d.role == helper {
		d.effect = "looks"
	}
	for word := range strings.FieldsSeq(rest) {
		switch key, text, _ := strings.Cut(word, "="); {
		case key == "name":
			d.wire = text
		case key == "grant":
			d.grant = text
		case key == "effect" && effects[text] != "":
			d.effect = text
		case word == "immediate":
			d.immediate = true
		default:
			r.fault(at, "a directive cannot have %q\n  fix: see go doc ./tools/abigen", word)
		}
	}
}

// valueSpec notes a string constant, or an error with a code.
func (r *reader) valueSpec(spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	m := member{name: spec.Names[0].Name, doc: cmp.Or(spec.Doc, spec.Comment).Text()}
	value, isError := spec.Values[0], false
	if address, ok := value.(*ast.UnaryExpr); ok {
		if literal, ok := address.X.(*ast.CompositeLit); ok && types.ExprString(literal.Type) == "Error" {
			value, isError = literal.Elts[0].(*ast.KeyValueExpr).Value, true
		}
	}
	var err error
	if m.wire, err = strconv.Unquote(types.ExprString(value)); err != nil {
		return
	}
	r.constants[m.name] = m.wire
	if isError {
		r.codes = append(r.codes, m)
	} else if spec.Type != nil {
		r.members[types.ExprString(spec.Type)] = append(r.members[types.ExprString(spec.Type)], m)
	}
}

// reach notes that d travels in some way, and so does all that it holds.
func (r *reader) reach(d *decl, w way) {
	if d.way&w == w {
		return
	}
	if body, ok := r.syntax[d].(*ast.StructType); ok && d.way == 0 {
		r.structFields(d, body)
	}
	d.way, d.members = d.way|w, r.members[d.name]
	follow := func(fields []field, w way) {
		for _, f := range fields {
			for t := f.typ; t != nil; t = t.elem {
				if t.decl != nil {
					r.reach(t.decl, w)
				}
			}
		}
	}
	follow(d.fields, w)
	follow(d.reply, toGuest)
	if d.hasReply() {
		r.reach(r.byName["Error"], toGuest)
	}
}

func (r *reader) structFields(d *decl, body *ast.StructType) {
	part := &d.fields
	for _, line := range body.Fields.List {
		if isOutcome(line) {
			part = &d.reply
		} else if line.Names == nil {
			r.fault(line, "a message can embed only Outcome\n  fix: give the field a name")
		}
		var tag string
		if line.Tag != nil {
			tag = reflect.StructTag(strings.Trim(line.Tag.Value, "`")).Get("abi")
		}
		wire, option, _ := strings.Cut(tag, ",")
		for i, name := range line.Names {
			if !name.IsExported() {
				continue
			}
			t := r.typeOf(line.Type)
			if option == "bytes" && t.source == "string" {
				t.scalar = rawBytes
			} else if option != "" {
				r.fault(line, "the only option of a tag is bytes, and it is for a string")
			}
			*part = append(*part, field{
				name: name.Name, wire: cmp.Or(wire, snake(name.Name)), doc: line.Doc.Text() + line.Comment.Text(),
				pos: r.files.Position(name.Pos()), typ: t, sharesLine: i > 0,
			})
		}
	}
}

func (r *reader) typeOf(e ast.Expr) *typ {
	t := &typ{source: types.ExprString(e)}
	if t.scalar = scalars[t.source]; t.scalar != nil {
		return t
	}
	switch e := e.(type) {
	case *ast.ArrayType:
		t.list, t.elem = true, r.typeOf(e.Elt)
	case *ast.StarExpr:
		t.elem = r.typeOf(e.X)
	default:
		if t.source == "error" {
			t.elem = r.typeOf(ast.NewIdent("Error"))
		} else if t.decl = r.byName[t.source]; t.decl == nil || t.decl.isMessage() {
			r.fault(e, "a message cannot hold a %s\n  fix: use a struct or a string type of this package, or one of the scalars in tools/abigen/model.go", t.source)
		}
	}
	return t
}
