package order

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

// The types of a variable.
const (
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
	List    = "list"
	Dict    = "dict"
)

// Types lists them.
var Types = []string{String, Integer, Number, Boolean, List, Dict}

// A Value is a variable's, as JSON text. As text, 1.0 stays a float and a large integer keeps its digits.
type Value []byte

// Text returns the Value of a string.
func Text(s string) Value {
	text, _ := json.Marshal(s) // no string fails
	return text
}

// MarshalJSON returns v itself.
func (v Value) MarshalJSON() ([]byte, error) { return json.RawMessage(v).MarshalJSON() }

// UnmarshalJSON keeps a copy of text.
func (v *Value) UnmarshalJSON(text []byte) error { return (*json.RawMessage)(v).UnmarshalJSON(text) }

// UnmarshalTOML takes whatever JSON can hold.
func (v *Value) UnmarshalTOML(data any) error {
	data, err := fromTOML(data)
	if err == nil {
		*v, err = json.Marshal(data)
	}
	return err
}

func fromTOML(data any) (_ any, err error) {
	switch data := data.(type) {
	case string, bool, int64:
	case float64:
		text := strconv.FormatFloat(data, 'g', -1, 64)
		if math.IsNaN(data) || math.IsInf(data, 0) {
			return nil, errors.New("a variable cannot be nan or inf")
		} else if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text), nil
	case []any:
		for i := 0; i < len(data) && err == nil; i++ {
			data[i], err = fromTOML(data[i])
		}
	case []map[string]any:
		for i := 0; i < len(data) && err == nil; i++ {
			_, err = fromTOML(data[i])
		}
	case map[string]any:
		for key := range data {
			if data[key], err = fromTOML(data[key]); err != nil {
				break
			}
		}
	default:
		return nil, errors.New("a variable cannot be a date or a time, unless that is in quotes")
	}
	return data, err
}

// decode returns what a playbook would get, or nil.
func (v Value) decode() any {
	if !json.Valid(v) { // Python's JSON has NaN too
		return nil
	}
	decoded, _ := pyjson.Decode(v) // what is too deep has no type
	return decoded
}

// Type returns the narrowest type that v is of, or "".
func (v Value) Type() string {
	switch decoded := v.decode().(type) {
	case string:
		return String
	case int:
		return Integer
	case float64:
		if !math.IsInf(decoded, 0) {
			return Number
		}
	case bool:
		return Boolean
	case []any:
		return List
	case value.Dict:
		return Dict
	}
	return ""
}

// Is reports whether v is of a type. Anything is of the type "".
func (v Value) Is(kind string) bool {
	own := v.Type()
	return kind == "" || own == kind || own == Integer && kind == Number
}

// String returns v as one would type it after "-e NAME=".
func (v Value) String() string {
	if text, ok := v.decode().(string); ok {
		return text
	}
	return string(v)
}

func (v Value) equal(other Value) bool {
	// To Python, true is 1.
	return (v.Type() == Boolean) == (other.Type() == Boolean) && value.Equal(v.decode(), other.decode())
}
