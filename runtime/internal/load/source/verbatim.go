package source

import (
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// Verbatim returns a Reader like r whose values are as written, for showing: see [Tagged].
// It can still evaluate them, through [Reader.Live] and [Reader.Revive].
func (r *Reader) Verbatim() *Reader {
	v := *r
	v.engine, v.cache = nil, &cache{files: map[string]*file{}}
	return &v
}

// IsVerbatim reports whether r's values are as written.
func (r *Reader) IsVerbatim() bool { return r.engine == nil }

// Live returns r, or for a verbatim one, a Reader that parses as the one that it came from.
func (r *Reader) Live() *Reader {
	if r.engine == r.evaluator {
		return r
	}
	live := *r
	live.engine, live.cache = r.evaluator, &cache{files: map[string]*file{}}
	return &live
}

// Eval is [lang.Engine.EvalMarked], for a value of [Reader.Live]'s.
func (r *Reader) Eval(ctx context.Context, v any, s lang.Scope) (any, error) {
	return r.evaluator.EvalMarked(ctx, v, s)
}

// Test is [lang.Engine.Test] likewise.
func (r *Reader) Test(ctx context.Context, condition any, s lang.Scope) (bool, error) {
	return r.evaluator.Test(ctx, condition, s)
}

// Revive returns one of r's values, which was written at pos, as [Reader.Live] would have given it.
func (r *Reader) Revive(v any, pos problem.Pos) any {
	if !r.IsVerbatim() {
		return v
	}
	n := r.Live().Literal(v, pos)
	n.restore(IsTOML(pos.File))
	return n.Marked()
}

func (n *Node) restore(native bool) {
	if native {
		n.Syntax = lang.Expr
	}
	if tagged, ok := n.Scalar.(Tagged); ok {
		n.Tag, n.Scalar = tagged.Tag, tagged.Text
	}
	for _, item := range n.Items {
		item.restore(native)
	}
	for _, f := range n.Fields {
		f.restore(native)
	}
}

// Data returns plain or marked data as one of r's values, in which text is never a template.
func (r *Reader) Data(v any) any {
	if !r.IsVerbatim() {
		return v
	}
	if ciphertext, ok := lang.Ciphertext(v); ok {
		return Tagged{Vault, ciphertext}
	}
	switch v := lang.Parts(v).(type) {
	case string:
		return Tagged{Raw, v}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = r.Data(item)
		}
		return items
	case value.Dict:
		b := value.NewBuilder(v.Len())
		for key, item := range v.All() {
			b.Set(key, r.Data(item))
		}
		return b.Dict()
	}
	return lang.Plain(v)
}
