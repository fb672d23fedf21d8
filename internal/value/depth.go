package value

import "fmt"

// A loop can nest a list in itself millions of times, which no recursion survives.
// [Equal], [Repr] and hashing take any depth. Other code that recurses into a value
// counts to MaxDepth, or calls [Walkable] first.

// MaxDepth is how deep lists and dicts are followed.
const MaxDepth = 10_000

// ErrTooDeep is the error for going past MaxDepth.
var ErrTooDeep = fmt.Errorf("lists and dicts nest more than %d deep, which is the limit", MaxDepth)

// Walkable returns an error if v nests too deep to recurse into, or if, through
// members that it shares, it stands for more of them than a text could hold.
func Walkable(v any) error {
	left := MaxText / 2
	return walkable(v, 0, &left)
}

func walkable(v any, depth int, left *int) error {
	switch *left--; {
	case depth > MaxDepth:
		return ErrTooDeep
	case *left < 0:
		return ErrTooMuchText
	}
	items, _ := List(v)
	for _, item := range items {
		if err := walkable(item, depth+1, left); err != nil {
			return err
		}
	}
	if d, ok := v.(Dict); ok {
		for _, item := range d.All() {
			if err := walkable(item, depth+1, left); err != nil {
				return err
			}
		}
	}
	return nil
}

// Text is [Str] for a text that is put to use, and so must be whole.
func Text(v any) (string, error) {
	if text, ok := v.(string); ok {
		return text, nil
	}
	if err := Walkable(v); err != nil {
		return "", err
	}
	if text := Str(v); len(text) <= MaxText {
		return text, nil
	}
	return "", ErrTooMuchText
}
