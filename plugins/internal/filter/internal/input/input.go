// Package input reads the value that a filter is applied to.
package input

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Text returns v, which must be a string.
func Text(v any) (string, error) {
	s, ok := v.(string)
	if !ok {
		return "", Mistyped(v, "a string")
	}
	return s, nil
}

// Texts returns v, which must be a list of one or more strings.
func Texts(v any) ([]string, error) {
	const want = "a list of one or more strings"
	items, _ := v.([]any)
	if len(items) == 0 {
		return nil, Mistyped(v, want)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = item.(string); !ok {
			return nil, sdk.Errorf("the input must be %s, but holds %s", want, describe(item))
		}
	}
	return texts, nil
}

// Printed returns any value as Python prints it.
func Printed(v any) (string, error) {
	if s, ok := v.(string); ok {
		return s, nil
	}
	op := abi.Format{Format: abi.Text, Value: v}
	err := sdk.Help(&op)
	return op.Text, err
}

// Mistyped refuses v. It names only its type, as it may be a secret.
func Mistyped(v any, want string) error {
	return sdk.Errorf("the input must be %s, not %s", want, describe(v))
}

func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case abi.Dict:
		return "a dict"
	case []any:
		if len(v) == 0 {
			return "an empty list"
		}
		return "a list"
	}
	return "a number"
}
