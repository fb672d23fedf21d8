package journal

import (
	"reflect"

	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// A Digest tells whether two things are the same. It is FNV-1a, so it holds from
// one process to the next, and it guards against accidents only.
type Digest uint64

const (
	digestBasis Digest = 14695981039346656037
	digestPrime Digest = 1099511628211
)

func (d Digest) number(n uint64) Digest {
	for range 8 {
		d, n = (d^Digest(n&0xff))*digestPrime, n>>8
	}
	return d
}

func (d Digest) text(text string) Digest {
	for i := range len(text) {
		d = (d ^ Digest(text[i])) * digestPrime
	}
	return d.number(uint64(len(text)))
}

// short gives the 32 bits that are kept of arguments. It is never 0, which stands
// for arguments that were not recorded.
func (d Digest) short() uint32 { return max(1, uint32(d^d>>32)) }

// written mixes in a part of the playbook's model, whatever fields it has. Where it
// stands, and the tasks inside a block, are left out.
func (d Digest) written(v reflect.Value) Digest {
	switch part := v.Interface().(type) {
	case *playbook.Block:
		if part.Role != nil {
			return d.text(part.Role.Name).With(part.Role.Params)
		}
		return d
	case *playbook.LateAction:
		return d.With(part.Name)
	case *playbook.Action:
		// The rest says how the action is carried out, which depends on what is installed.
		return d.written(reflect.ValueOf(playbook.Action{Name: part.Name, Args: part.Args, Apply: part.Apply, Late: part.Late}))
	}
	switch v.Kind() {
	case reflect.Pointer:
		return d.written(v.Elem())
	case reflect.Struct:
		for field, part := range v.Fields() {
			if field.IsExported() && field.Name != "Pos" && !part.IsZero() {
				d = d.text(field.Name).written(part)
			}
		}
		return d
	case reflect.Slice:
		for i := range v.Len() {
			d = d.written(v.Index(i))
		}
		return d
	}
	return d.With(v.Interface())
}
