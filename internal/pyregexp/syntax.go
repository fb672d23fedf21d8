package pyregexp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNesting is the deepest that groups may nest.
const maxNesting = 200

// A translator rewrites Python's syntax as the .NET syntax of regexp2. It
// passes on only what it has understood, since the two give different meanings
// to the same text. Names become numbers, because .NET numbers named groups last.
type translator struct {
	src    string // what is still to read
	out    []byte
	flags  Flags
	groups int
	names  map[string]int
	open   []openGroup
	atom   int // where in out the thing that a repeat would apply to starts, or -1
}

type openGroup struct {
	start int
	flags Flags // in force outside it
}

func translate(pattern string, flags Flags) (*translator, error) {
	t := &translator{src: pattern, flags: flags, names: map[string]int{}, atom: -1}
	for t.src != "" {
		if err := t.next(); err != nil {
			return nil, err
		}
	}
	if len(t.open) > 0 {
		return nil, errors.New("a ( is never closed")
	}
	return t, nil
}

func (t *translator) next() error {
	start := len(t.out)
	switch r := t.read(); {
	case t.flags&Verbose != 0 && strings.ContainsRune(" \t\n\r\v\f", r):
		return nil
	case t.flags&Verbose != 0 && r == '#':
		_, t.src, _ = strings.Cut(t.src, "\n")
		return nil
	case r == '(':
		return t.group()
	case r == ')':
		if len(t.open) == 0 {
			return errors.New("a ) closes nothing")
		}
		last := t.open[len(t.open)-1]
		t.open, t.flags, start = t.open[:len(t.open)-1], last.flags, last.start
		t.write(")")
	case r == '*' || r == '+' || r == '?':
		return t.repeat(string(r))
	case r == '{':
		if bounds, ok := t.bounds(); ok {
			return t.repeat(bounds)
		}
		t.write(literal(r))
	case r == '|' || r == '^' || r == '$':
		t.write(string(r))
		start = -1
	case r == '.':
		t.write(".")
	case r == '[':
		t.atom = start
		return t.class()
	case r == '\\':
		t.atom = start
		return t.escape()
	default:
		t.write(literal(r))
	}
	t.atom = start
	return nil
}

func (t *translator) read() rune {
	r, size := utf8.DecodeRuneInString(t.src)
	if r == utf8.RuneError && size == 1 {
		r = 0xDC00 + rune(t.src[0])
	}
	t.src = t.src[size:]
	return r
}

func (t *translator) take(prefix string) (found bool) {
	t.src, found = strings.CutPrefix(t.src, prefix)
	return found
}

func (t *translator) until(end string) (text string, err error) {
	text, rest, found := strings.Cut(t.src, end)
	if t.src = rest; !found {
		return "", fmt.Errorf("a %s is missing", end)
	}
	return text, nil
}

func (t *translator) write(s string) { t.out = append(t.out, s...) }

// literal returns r in a form that means itself, in a class or outside.
func literal(r rune) string {
	if r > 0xFFFF || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\u%04X`, r)
}

// bounds reads the rest of {m,n}. A brace that starts anything else is literal.
func (t *translator) bounds() (string, bool) {
	inside, rest, closed := strings.Cut(t.src, "}")
	low, high, ranged := strings.Cut(inside, ",")
	if !closed || inside == "" || span(low+high, len(inside), isDigit) != len(low+high) {
		return "", false
	}
	if t.src = rest; ranged {
		return "{" + cmp.Or(low, "0") + "," + high + "}", true
	}
	return "{" + low + "}", true
}

func (t *translator) repeat(count string) error {
	switch {
	case t.atom < 0:
		return fmt.Errorf("%s has nothing to repeat", count)
	case t.take("?"):
		t.write(count + "?")
	case t.take("+"):
		atom := string(t.out[t.atom:])
		t.out = t.out[:t.atom]
		t.write("(?>" + atom + count + ")")
	default:
		t.write(count)
	}
	t.atom = -1
	return nil
}

func (t *translator) enter(opening string) error {
	if len(t.open) == maxNesting {
		return fmt.Errorf("groups nest more than %d deep", maxNesting)
	}
	t.open, t.atom = append(t.open, openGroup{len(t.out), t.flags}), -1
	t.write(opening)
	return nil
}

func (t *translator) group() error {
	if !t.take("?") {
		t.groups++
		return t.enter("(")
	}
	for _, kind := range []string{":", "=", "!", "<=", "<!", ">"} {
		if t.take(kind) {
			return t.enter("(?" + kind)
		}
	}
	switch {
	case t.take("#"):
		_, err := t.until(")")
		return err
	case t.take("P<"):
		return t.namedGroup()
	case t.take("P="):
		n, err := t.groupName()
		t.atom = len(t.out)
		return cmp.Or(err, t.backreference(n))
	case t.take("("):
		n, err := t.groupName()
		return cmp.Or(err, t.enter(fmt.Sprintf("(?(%d)", n)))
	}
	return t.inlineFlags()
}

func (t *translator) namedGroup() error {
	name, err := t.until(">")
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	switch {
	case err != nil:
		return err
	case name == "" || isDigit(name[0]) || strings.ContainsFunc(name, odd):
		return fmt.Errorf("%q cannot name a group", name)
	case t.names[name] != 0:
		return fmt.Errorf("two groups are named %q", name)
	}
	t.groups++
	t.names[name] = t.groups
	return t.enter("(")
}

func (t *translator) groupName() (int, error) {
	name, err := t.until(")")
	if err != nil {
		return 0, err
	}
	return groupNumber(name, t.names)
}

func groupNumber(name string, names map[string]int) (int, error) {
	if n, ok := names[name]; ok {
		return n, nil
	}
	if n, err := strconv.ParseUint(name, 10, 31); err == nil {
		return int(n), nil
	}
	return 0, fmt.Errorf("the pattern has no group %q", name)
}

func (t *translator) backreference(group int) error {
	if group < 1 || group > t.groups {
		return fmt.Errorf("there is no group %d to refer back to", group)
	}
	t.write(fmt.Sprintf(`\k<%d>`, group))
	return nil
}

// inlineFlags reads the rest of (?i) or of (?i-s:.
func (t *translator) inlineFlags() error {
	flags, letters, off := t.flags, "", false
	for t.src != "" {
		r := t.read()
		flag, known := map[rune]Flags{'i': IgnoreCase, 'm': Multiline, 's': DotAll, 'x': Verbose, 'a': ASCII, 'u': 0}[r]
		switch {
		case r == ':':
			err := t.enter("(?" + strings.TrimSuffix(letters, "-") + ":")
			t.flags = flags
			return err
		case r == ')' && !off:
			if len(t.out) > 0 {
				return errors.New("flags such as (?i) must come first")
			}
			t.flags = flags
			return nil
		case r == '-' && !off:
			off = true
		case !known:
			return fmt.Errorf("unknown extension (?%c", r)
		case off:
			flags &^= flag
		default:
			flags |= flag
		}
		if strings.ContainsRune("ims-", r) {
			letters += string(r)
		}
	}
	return errors.New("a ( is never closed")
}
