package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on what one operation may build.
const (
	MaxItems = 5_000_000 // in a list
	MaxText  = 128 << 20 // bytes in a string
)

// Errors for going past the limits.
var (
	ErrTooManyItems = fmt.Errorf("the list would have more than %d items, which is the limit", MaxItems)
	ErrTooMuchText  = fmt.Errorf("the text would be longer than %d MiB, which is the limit", MaxText>>20)
)

// Bool reads one of Ansible's booleans: true, yes, on, y, t and 1, or their opposites.
func Bool(v any) (b, ok bool) {
	if text, isText := v.(string); isText {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "on", "y", "t", "1":
			return true, true
		case "false", "no", "off", "n", "f", "0":
			return false, true
		}
	}
	f, ok := Number(v)
	return f == 1, ok && (f == 0 || f == 1)
}

// Int reads an integer, or a float or a string that is one. A bool is not.
func Int(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case float64:
		if v == math.Trunc(v) && v >= math.MinInt64 && v < math.MaxInt64 {
			return int(v), true
		}
	case string:
		v = strings.TrimSpace(v)
		if whole, fraction, ok := strings.Cut(v, "."); ok && strings.Trim(fraction, "0") == "" {
			v = whole
		}
		if n, err := strconv.Atoi(v); err == nil {
			return n, true
		}
	}
	return 0, false
}

// Integer returns what Python takes for an int: an int, or a bool as 0 or 1.
func Integer(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// Number returns a bool, an integer or a float as a float, if one can be that large.
func Number(v any) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case Big:
		return v.float()
	}
	n, ok := Integer(v)
	return float64(n), ok
}

// List returns the items of a list or a tuple.
func List(v any) ([]any, bool) {
	switch v := v.(type) {
	case []any:
		return v, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Items is Python's list(): a list's or tuple's items, a dict's keys or a
// string's characters.
func Items(v any) ([]any, error) {
	switch v := v.(type) {
	case []any:
		return v, nil
	case Tuple:
		return v, nil
	case Dict:
		return v.Keys(), nil
	case string:
		if utf8.RuneCountInString(v) > MaxItems {
			return nil, ErrTooManyItems
		}
		return Strings(strings.Split(v, "")), nil
	}
	return nil, fmt.Errorf("'%s' object is not iterable", TypeName(v))
}

// Len is Python's len().
func Len(v any) (int, error) {
	switch v := v.(type) {
	case []any:
		return len(v), nil
	case Tuple:
		return len(v), nil
	case Dict:
		return v.Len(), nil
	case string:
		return utf8.RuneCountInString(v), nil
	}
	return 0, fmt.Errorf("object of type '%s' has no len()", TypeName(v))
}

// CheckKey refuses a list or a dict as a dict's key, as Python does.
func CheckKey(key any) error {
	switch key := key.(type) {
	case []any, Dict:
		return fmt.Errorf("unhashable type: '%s'", TypeName(key))
	case Tuple:
		for _, item := range key {
			if err := CheckKey(item); err != nil {
				return err
			}
		}
	}
	return nil
}
