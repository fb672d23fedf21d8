package helper

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/sdk/abi"
)

const maxIndent = 16

func init() {
	register(parse)
	register(format)
}

func parse(_ context.Context, op *abi.Parse) (err error) {
	var v any
	switch op.Format {
	case abi.JSON:
		v, err = pyjson.Decode([]byte(op.Text))
	case abi.YAML:
		v, err = yamldata.Decode([]byte(op.Text))
	default:
		err = unknownFormat(op.Format)
	}
	if err == nil {
		op.Value, _, err = wire.ToGuest(v)
	}
	return err
}

func format(_ context.Context, op *abi.Format) error {
	if levels(op.Value, 1) > abi.MaxBytes/max(2, min(op.Indent, maxIndent)) {
		return errTooLarge
	}
	v, err := wire.FromGuest(op.Value, wire.NoHandles)
	switch {
	case err != nil:
	case op.Indent < 0 || op.Indent > maxIndent:
		err = fmt.Errorf("an indent must be from 0 to %d", maxIndent)
	case op.Format == abi.JSON:
		op.Text, err = pyjson.Encode(v, pyjson.Options{Indent: op.Indent, SortKeys: op.SortKeys, EnsureASCII: true})
	case op.Format == abi.YAML:
		op.Text, err = yamldata.Encode(v, yamldata.Options{Indent: op.Indent, SortKeys: op.SortKeys})
	case op.Format == abi.Text:
		op.Text = value.Str(v)
	default:
		err = unknownFormat(op.Format)
	}
	return err
}

// levels sums the depths of a value's items, since each may get a line of its own.
func levels(v any, depth int) int {
	sum := depth
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			sum += levels(item, depth+1)
		}
	case abi.Dict:
		for _, pair := range v {
			sum += levels(pair.Key, depth+1) + levels(pair.Value, depth+1)
		}
	}
	return sum
}

func unknownFormat(name string) error {
	return fmt.Errorf("the format %q is neither json nor yaml", name)
}
