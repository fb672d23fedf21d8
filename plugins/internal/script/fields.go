package script

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file converts between a script's values and the fields of any message.

// reserved are the words that Starlark does not allow as names.
var reserved = strings.Fields(`and as async await break class continue def del elif else except finally for from
	global if import in is lambda load nonlocal not or pass raise return try while with yield`)

// spelled returns one of the ABI's names as a script writes it.
func spelled(name string) string {
	if slices.Contains(reserved, name) {
		return name + "_"
	}
	return name
}

// unspelled undoes [spelled].
func unspelled(name string) string {
	if word, ok := strings.CutSuffix(name, "_"); ok && slices.Contains(reserved, word) {
		return word
	}
	return name
}

// fieldsOf returns the fields of m's reply, or else its others.
func fieldsOf(m abi.Message, reply bool) []abi.Field {
	return slices.DeleteFunc(abi.FieldsOf(m), func(f abi.Field) bool { return f.Reply != reply })
}

// place returns m's field of that name and type, or nil.
func place[T any](m abi.Message, name string) *T {
	for _, f := range abi.FieldsOf(m) {
		if p, ok := f.Pointer.(*T); ok && f.Name == name {
			return p
		}
	}
	return nil
}

// positional is how many of a message's fields may be given without their names.
const positional = 2

// fill sets m's fields from the arguments of a call.
func fill(m abi.Message, args starlark.Tuple, named []starlark.Tuple) error {
	fields := fieldsOf(m, false)
	if most := min(positional, len(fields)); len(args) > most {
		return sdk.Errorf("got %d arguments without names, want at most %d", len(args), most).Fix("it takes " + listed(fields))
	}
	given := make([]starlark.Value, len(fields))
	copy(given, args)
	for _, pair := range named {
		name, _ := starlark.AsString(pair[0])
		i := slices.IndexFunc(fields, func(f abi.Field) bool { return f.Name == unspelled(name) })
		if i < 0 {
			return sdk.Errorf("there is no field %s", pair[0].String()).Fix("it takes " + listed(fields))
		} else if given[i] != nil {
			return fmt.Errorf("%s is given twice", name)
		}
		given[i] = pair[1]
	}
	for i, v := range given {
		// None leaves a field out, but it must not pass for the content of an empty file.
		if _, content := fields[i].Pointer.(*abi.Content); v != nil && (v != starlark.None || content) {
			if err := set(fields[i].Pointer, v); err != nil {
				return within(spelled(fields[i].Name), err)
			}
		}
	}
	return nil
}

func listed(fields []abi.Field) string {
	if len(fields) == 0 {
		return "nothing"
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = spelled(f.Name)
	}
	return strings.Join(names, ", ")
}

var errUnbound = errors.New("scripts cannot use a field of this type")

// set puts v where p points.
func set(p any, v starlark.Value) (err error) {
	if done, err := setShorthand(p, v); done {
		return err
	}
	switch p := p.(type) {
	case *any:
		*p, err = toValue(v)
	case *bool:
		b, ok := v.(starlark.Bool)
		if *p = bool(b); !ok {
			err = mismatch(v, "True or False")
		}
	case *int, *uint64:
		err = starlark.AsInt(v, p)
	case *float64:
		var ok bool
		if *p, ok = starlark.AsFloat(v); !ok {
			err = mismatch(v, "a number")
		}
	case *string:
		*p, err = textOf(v)
	case *[]byte:
		text, err := textOf(v)
		*p = []byte(text)
		return err
	case *abi.Handle:
		h, ok := v.(handle)
		if *p, err = h.bare(); !ok {
			err = mismatch(v, "a handle")
		}
	case *time.Duration:
		if *p, err = secondsOf(v); *p < 0 {
			err = errors.New("it cannot be negative")
		}
	case *time.Time:
		since, err := secondsOf(v)
		*p = time.Unix(0, int64(since))
		return err
	case *abi.Dict:
		m, ok := v.(mapping)
		if !ok {
			return mismatch(v, "a dict")
		}
		*p, err = new(exporter).dict(m.Items(), 0)
	case *error:
		e := new(abi.Error)
		*p, err = e, set(e, v)
	case abi.Message:
		m, ok := v.(mapping)
		if !ok {
			return mismatch(v, "a dict of "+listed(fieldsOf(p, false)))
		}
		err = fill(p, nil, m.Items())
	default:
		err = setComposite(reflect.ValueOf(p).Elem(), v)
	}
	return err
}

// setShorthand takes the forms that spare a script the ABI's own.
func setShorthand(p any, v starlark.Value) (done bool, err error) {
	switch p := p.(type) {
	case *abi.Content:
		switch v.(type) {
		case starlark.String, starlark.Bytes:
			return true, set(&p.Data, v)
		case handle:
			return true, set(&p.Handle, v)
		case mapping:
			return false, nil
		}
		return true, mismatch(v, "a string or a handle")
	case *abi.Attrs:
		if dict, ok := v.(*starlark.Dict); ok {
			return true, setAttrs(p, dict)
		}
	case *[]abi.Header:
		if dict, ok := v.(*starlark.Dict); ok {
			return true, setHeaders(p, dict)
		}
	case *int:
		if m, ok := v.(*member); ok {
			*p = m.event.Host
			return true, nil
		}
	case *[]int:
		if m, ok := v.(*member); ok {
			*p = []int{m.event.Host}
			return true, nil
		}
	}
	return false, nil
}

// setAttrs also takes a mode as octal text, which is how an argument of that type arrives.
func setAttrs(p *abi.Attrs, dict *starlark.Dict) error {
	items := dict.Items()
	for _, pair := range items {
		if text, ok := pair[1].(starlark.String); ok && pair[0] == starlark.String("mode") {
			mode, err := strconv.ParseUint(strings.TrimPrefix(string(text), "0o"), 8, 12)
			if err != nil { // it may be the playbook's, so it is no fault of the script
				return failure{error: sdk.Errorf("the mode %s is not an octal number up to 7777", text.String()).Fix(`give one such as "0644"`)}
			}
			pair[1] = starlark.MakeUint64(mode)
		}
	}
	return fill(p, nil, items)
}

func setHeaders(p *[]abi.Header, dict *starlark.Dict) error {
	for name, v := range dict.Entries() {
		var header abi.Header
		if h, ok := v.(handle); ok {
			header.Secret, v = h.id, starlark.String(h.prefix)
		}
		if err := errors.Join(set(&header.Name, name), set(&header.Value, v)); err != nil {
			return within(name.String(), err)
		}
		*p = append(*p, header)
	}
	return nil
}

func setComposite(to reflect.Value, v starlark.Value) error {
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return set(to.Interface(), v)
	case reflect.Slice:
		items, ok := v.(starlark.Sequence)
		if _, isDict := v.(mapping); !ok || isDict {
			return mismatch(v, "a list")
		} else if items.Len() > maxItems {
			return errTooLarge
		}
		to.Set(reflect.MakeSlice(to.Type(), items.Len(), items.Len()))
		i := 0
		for item := range starlark.Elements(items) {
			if err := set(to.Index(i).Addr().Interface(), item); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
			i++
		}
		return nil
	}
	return errUnbound
}

func textOf(v starlark.Value) (string, error) {
	switch v := v.(type) {
	case starlark.String:
		return string(v), nil
	case starlark.Bytes:
		return string(v), nil
	}
	return "", mismatch(v, "a string")
}

func secondsOf(v starlark.Value) (time.Duration, error) {
	seconds, ok := starlark.AsFloat(v)
	if !ok {
		return 0, mismatch(v, "a number of seconds")
	} else if !(math.Abs(seconds) < math.MaxInt64/1e9) {
		return 0, errors.New("it is more than 292 years, which is the limit")
	}
	whole, part := math.Modf(seconds)
	return time.Duration(whole)*time.Second + time.Duration(math.Round(part*1e9)), nil
}

// get returns what p points to.
func get(p any) (starlark.Value, error) {
	switch p := p.(type) {
	case *any:
		return fromValue(*p)
	case *abi.Dict:
		return fromValue(*p)
	case *bool:
		return starlark.Bool(*p), nil
	case *int:
		return starlark.MakeInt(*p), nil
	case *uint64:
		return starlark.MakeUint64(*p), nil
	case *float64:
		return starlark.Float(*p), nil
	case *string:
		return starlark.String(*p), nil
	case *[]byte:
		return starlark.Bytes(*p), nil
	case *time.Duration:
		return starlark.Float(p.Seconds()), nil
	case *abi.Handle:
		if *p != 0 {
			return handle{id: *p}, nil
		}
	case *time.Time:
		if !p.IsZero() {
			return starlark.Float(time.Duration(p.UnixNano()).Seconds()), nil
		}
	case *error:
		if *p != nil {
			return get(abi.AsError(*p))
		}
	case abi.Message:
		return newRecord(p, false), nil
	default:
		return getComposite(reflect.ValueOf(p).Elem())
	}
	return starlark.None, nil
}

func getComposite(from reflect.Value) (_ starlark.Value, err error) {
	switch from.Kind() {
	case reflect.Pointer:
		if from.IsNil() {
			return starlark.None, nil
		}
		return get(from.Interface())
	case reflect.Slice:
		items := make([]starlark.Value, from.Len())
		for i := range items {
			if items[i], err = get(from.Index(i).Addr().Interface()); err != nil {
				return nil, err
			}
		}
		return starlark.NewList(items), nil
	}
	return nil, errUnbound
}
