package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

func textMethods() map[string]*Func {
	return map[string]*Func{
		"upper":      textual(pystr.Upper),
		"lower":      textual(pystr.Lower),
		"casefold":   textual(pystr.Fold),
		"title":      textual(pystr.Title),
		"capitalize": textual(pystr.Capitalize),
		"swapcase":   textual(swapCase),

		"strip":        stripper(strings.TrimFunc),
		"lstrip":       stripper(strings.TrimLeftFunc),
		"rstrip":       stripper(strings.TrimRightFunc),
		"removeprefix": textPair(strings.TrimPrefix),
		"removesuffix": textPair(strings.TrimSuffix),
		"replace":      method(replace, required("old"), required("new"), optional("count", -1)),

		"split":      splitter(pystr.Split),
		"rsplit":     splitter(pystr.RSplit),
		"partition":  partitioner(strings.Index, 0),
		"rpartition": partitioner(strings.LastIndex, 2),
		"splitlines": method(func(c *Call) (any, error) {
			return value.Strings(pystr.SplitLines(c.text(0), value.Truthy(c.Args[1]))), nil
		}, optional("keepends", false)),
		"join": method(textJoin, required("iterable")),

		"startswith": affixTest(strings.HasPrefix),
		"endswith":   affixTest(strings.HasSuffix),
		"find":       finder(strings.Index, false),
		"rfind":      finder(strings.LastIndex, false),
		"index":      finder(strings.Index, true),
		"rindex":     finder(strings.LastIndex, true),
		"count": searcher(func(c *Call, w window) (any, error) {
			if w.beyond {
				return 0, nil
			}
			return strings.Count(w.text, c.text(1)), nil
		}),

		"ljust": padder(func(s, fill string, missing int) string { return s + strings.Repeat(fill, missing) }),
		"rjust": padder(func(s, fill string, missing int) string { return strings.Repeat(fill, missing) + s }),
		"center": padder(func(s, fill string, missing int) string {
			return pystr.Center(s, utf8.RuneCountInString(s)+missing, fill)
		}),
		"zfill":      padder(zeroFill),
		"expandtabs": method(expandTabs, optional("tabsize", 8)),
		"format":     open(method(func(c *Call) (any, error) { return value.FormatBraces(c.text(0), c.Rest, c.Named) })),
		"format_map": method(func(c *Call) (any, error) {
			return value.FormatBraces(c.text(0), nil, argumentAs[value.Dict](c, c.Args[1], "a dict"))
		}, required("mapping")),
		"encode":    method(encode, optional("encoding", "utf-8"), optional("errors", "strict")),
		"maketrans": method(translation, required("x"), optional("y", nil), optional("z", "")),
		"translate": method(translate, required("table")),

		"isdigit": classTest(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		}),
		"isdecimal":    classTest(unicode.IsDigit),
		"isnumeric":    classTest(unicode.IsNumber),
		"isalpha":      classTest(unicode.IsLetter),
		"isalnum":      classTest(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
		"isspace":      classTest(pystr.IsSpace),
		"isprintable":  textual(func(s string) bool { return strings.TrimLeftFunc(s, unicode.IsPrint) == "" }),
		"isidentifier": textual(isIdentifier),
		"isascii":      textual(pystr.IsASCII),
		"islower":      textual(func(s string) bool { return s == pystr.Lower(s) && s != pystr.Upper(s) }),
		"isupper":      textual(func(s string) bool { return s == pystr.Upper(s) && s != pystr.Lower(s) }),
		"istitle":      textual(func(s string) bool { return s == pystr.Title(s) && s != pystr.Lower(s) }),
	}
}

// textual makes a function of one string.
func textual[T any](f func(string) T) *Func {
	return method(func(c *Call) (any, error) { return f(c.text(0)), nil })
}

// textPair makes a function of two strings.
func textPair[T any](f func(a, b string) T) *Func {
	return method(func(c *Call) (any, error) { return f(c.text(0), c.text(1)), nil }, required("text"))
}

func classTest(in func(rune) bool) *Func {
	return textual(func(s string) bool { return s != "" && strings.TrimLeftFunc(s, in) == "" })
}

func isIdentifier(s string) bool {
	starts := func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nl) }
	continues := func(r rune) bool { return starts(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc) }
	return strings.IndexFunc(s, starts) == 0 && strings.TrimLeftFunc(s, continues) == ""
}

func swapCase(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, s)
}

func stripper(trim func(string, func(rune) bool) string) *Func {
	return method(func(c *Call) (any, error) {
		if c.Args[1] == nil {
			return trim(c.text(0), pystr.IsSpace), nil
		}
		chars := c.text(1)
		return trim(c.text(0), func(r rune) bool { return strings.ContainsRune(chars, r) }), nil
	}, optional("chars", nil))
}

func replace(c *Call) (any, error) {
	text, old, with, limit := c.text(0), c.text(1), c.text(2), c.integer(3)
	n := strings.Count(text, old)
	if limit >= 0 {
		n = min(n, limit)
	}
	if len(text)+n*(len(with)-len(old)) > value.MaxText {
		return nil, value.ErrTooMuchText
	}
	return strings.Replace(text, old, with, n), nil
}

var errEmptySeparator = errors.New("empty separator")

func splitter(split func(s, separator string, limit int) []string) *Func {
	return method(func(c *Call) (any, error) {
		separator := ""
		if c.Args[1] != nil {
			if separator = c.text(1); separator == "" {
				return nil, errEmptySeparator
			}
		}
		return textList(split(c.text(0), separator, withinLimit(c.integer(2))))
	}, optional("sep", nil), optional("maxsplit", -1))
}

// withinLimit stops a split just past the limit on lists, for [textList] to refuse.
func withinLimit(splits int) int {
	if splits < 0 || splits > value.MaxItems {
		return value.MaxItems + 1
	}
	return splits
}

func textList(parts []string) (any, error) {
	if len(parts) > value.MaxItems {
		return nil, value.ErrTooManyItems
	}
	return value.Strings(parts), nil
}

// partitioner puts a text that has no separator at the index whole of its result.
func partitioner(index func(s, separator string) int, whole int) *Func {
	return method(func(c *Call) (any, error) {
		text, separator := c.text(0), c.text(1)
		if separator == "" {
			return nil, errEmptySeparator
		}
		if i := index(text, separator); i >= 0 {
			return value.Tuple{text[:i], separator, text[i+len(separator):]}, nil
		}
		parts := value.Tuple{"", "", ""}
		parts[whole] = text
		return parts, nil
	}, required("sep"))
}

func textJoin(c *Call) (any, error) {
	items, err := value.Items(c.Args[1])
	if err != nil {
		return nil, err
	}
	return joinStrings(items, c.text(0))
}

func joinStrings(items []any, separator string) (any, error) {
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = item.(string); !ok {
			return nil, fmt.Errorf("sequence item %d: expected str instance, %s found", i, value.TypeName(item))
		}
	}
	return joinTexts(texts, separator)
}

// A window is the part of a string between a search's start and end.
type window struct {
	text   string
	offset int  // in characters
	beyond bool // it starts after it ends, so not even "" is found in it
}

func searcher(search func(c *Call, w window) (any, error)) *Func {
	return method(func(c *Call) (any, error) {
		text := c.text(0)
		if c.Args[2] == nil && c.Args[3] == nil {
			return search(c, window{text: text})
		}
		b, err := boundsOf(c.Args[2], c.Args[3], nil)
		if err != nil {
			return nil, err
		}
		length := utf8.RuneCountInString(text)
		first, _ := b.over(length)
		_, end := bounds{stop: b.stop, step: 1}.over(length)
		return search(c, window{sliceText(text, b), first, first > end || b.start != nil && *b.start > length})
	}, required("sub"), optional("start", nil), optional("end", nil))
}

func affixTest(has func(s, affix string) bool) *Func {
	return searcher(func(c *Call, w window) (any, error) {
		affixes, several := c.Args[1].(value.Tuple)
		if !several {
			affixes = c.Args[1:2]
		}
		return slices.ContainsFunc(affixes, func(affix any) bool {
			return has(w.text, argumentAs[string](c, affix, "a string or a tuple of them")) && !w.beyond
		}), nil
	})
}

func finder(index func(s, part string) int, mustFind bool) *Func {
	return searcher(func(c *Call, w window) (any, error) {
		switch i := index(w.text, c.text(1)); {
		case i >= 0 && !w.beyond:
			return w.offset + utf8.RuneCountInString(w.text[:i]), nil
		case mustFind:
			return nil, errors.New("substring not found")
		}
		return -1, nil
	})
}

func padder(pad func(s, fill string, missing int) string) *Func {
	return method(func(c *Call) (any, error) {
		text, width, fill := c.text(0), max(c.integer(1), 0), c.text(2)
		switch {
		case utf8.RuneCountInString(fill) != 1:
			return nil, errors.New("the fill must be exactly one character long")
		case width > value.MaxText/len(fill):
			return nil, value.ErrTooMuchText
		}
		return pad(text, fill, max(0, width-utf8.RuneCountInString(text))), nil
	}, required("width"), optional("fillchar", " "))
}

func zeroFill(s, _ string, missing int) string {
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign, s = s[:1], s[1:]
	}
	return sign + strings.Repeat("0", missing) + s
}

func expandTabs(c *Call) (any, error) {
	text, size := c.text(0), c.integer(1)
	if size > (value.MaxText-len(text))/max(strings.Count(text, "\t"), 1) {
		return nil, value.ErrTooMuchText
	}
	var b strings.Builder
	column := 0
	for _, r := range text {
		switch {
		case r != '\t':
			b.WriteRune(r)
			if column++; r == '\n' || r == '\r' {
				column = 0
			}
		case size > 0:
			b.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return b.String(), nil
}

// encode has nothing to do, since a string is already its bytes in UTF-8.
func encode(c *Call) (any, error) {
	encoding := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(c.text(1)))
	if encoding != "utf8" && (encoding != "ascii" || !pystr.IsASCII(c.text(0))) {
		return nil, fmt.Errorf("encoding this text as %s is not supported: only UTF-8 is", c.text(1))
	}
	return c.Args[0], nil
}
