// Package pyregexp matches regular expressions as Python's re module does.
// Call [Compile], which caches, each time a pattern is needed. A Regexp may be
// shared by goroutines. Offsets are in bytes, and text that is not UTF-8 passes
// through unharmed. No operation runs much longer than [TimeLimit].
package pyregexp

import (
	"errors"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/drover-run/drover/internal/problem"
)

// TimeLimit is how long one operation may search.
const TimeLimit = 5 * time.Second

const (
	maxCached    = 1024    // patterns; the cache starts afresh when it is full
	maxBacktrack = 1 << 24 // words of the matcher's stack
)

// Flags are re's flags. A pattern may also set them itself, as in (?i).
type Flags uint8

// The flags.
const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Verbose
	ASCII
)

// A Regexp is a compiled pattern.
type Regexp struct {
	pattern string
	groups  int
	names   map[string]int

	// The pattern, wrapped for each way of using it and compiled on first use.
	search, prefix, whole, advancing program
}

type program func() (*regexp2.Regexp, error)

type cacheKey struct {
	pattern string
	flags   Flags
}

var cache struct {
	sync.Mutex
	compiled map[cacheKey]*Regexp
}

// Compile returns the Regexp for a pattern in Python's syntax.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	cache.Lock()
	re := cache.compiled[key]
	cache.Unlock()
	if re != nil {
		return re, nil
	}
	re, err := compile(pattern, flags, TimeLimit)
	if err != nil {
		return nil, problem.New("invalid regular expression %q: %w", pattern, err).
			Fix("use the syntax of Python's re module; the regex_escape filter quotes literal text")
	}
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) >= maxCached {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

func compile(pattern string, flags Flags, limit time.Duration) (*Regexp, error) {
	t, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	var options regexp2.RegexOptions
	for flag, option := range map[Flags]regexp2.RegexOptions{
		IgnoreCase: regexp2.IgnoreCase, Multiline: regexp2.Multiline, DotAll: regexp2.Singleline,
	} {
		if t.flags&flag != 0 {
			options |= option
		}
	}
	wrap := func(before, after string) program {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			p, err := regexp2.Compile(before+"(?:"+string(t.out)+")"+after,
				options, regexp2.OptionMaxBacktrackingStackSize(maxBacktrack))
			if err == nil {
				p.MatchTimeout = limit
			}
			return p, err
		})
	}
	re := &Regexp{
		pattern: pattern, groups: t.groups, names: t.names,
		search: wrap("", ""), prefix: wrap(`\A`, ""), whole: wrap(`\A`, `\z`), advancing: wrap("", `(?!\G)`),
	}
	_, err = re.search()
	return re, err
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// GroupNumber returns the number of the group written (?P<name>...).
func (re *Regexp) GroupNumber(name string) (int, bool) {
	n, ok := re.names[name]
	return n, ok
}

// Search returns the first match anywhere in s, or nil.
func (re *Regexp) Search(s string) (*Match, error) { return re.first(re.search, s) }

// Match returns the match at the start of s, or nil.
func (re *Regexp) Match(s string) (*Match, error) { return re.first(re.prefix, s) }

// FullMatch returns the match of all of s, or nil.
func (re *Regexp) FullMatch(s string) (*Match, error) { return re.first(re.whole, s) }

func (re *Regexp) first(p program, s string) (*Match, error) {
	m, _, err := re.find(p, decode(s), 0)
	return m, err
}

// FindAll returns the successive matches in s, as re.finditer does.
func (re *Regexp) FindAll(s string) ([]*Match, error) {
	var all []*Match
	err := re.each(s, func(m *Match) bool {
		all = append(all, m)
		return true
	})
	return all, err
}

// each yields successive matches. Python lets an empty match follow any other
// directly, and after an empty match looks for a longer one at the same place.
func (re *Regexp) each(s string, yield func(*Match) bool) error {
	in, p, at, began := decode(s), re.search, 0, time.Now()
	for {
		m, end, err := re.find(p, in, at)
		if m == nil || !yield(m) {
			return err
		}
		if p, at = re.search, end; m.spans[0] == m.spans[1] {
			p = re.advancing
		}
		if time.Since(began) > TimeLimit {
			return re.tooSlow()
		}
	}
}

// find returns the first match from the rune at, and the rune at which it ends.
func (re *Regexp) find(p program, in subject, at int) (m *Match, end int, err error) {
	compiled, err := p()
	if err != nil {
		return nil, 0, err
	}
	err = compiled.FindRunesMatches(in.runes, at, func(found regexp2.MatchView) bool {
		m = &Match{re: re, text: in.text, spans: make([]int, 0, 2*re.groups+2)}
		for group := range re.groups + 1 {
			start, length, ok := found.GroupRange(group)
			if !ok {
				m.spans = append(m.spans, -1, -1)
				continue
			}
			m.spans = append(m.spans, in.offset(start), in.offset(start+length))
			if group == 0 {
				end = start + length
			}
		}
		return false
	})
	// The matcher's own errors quote the text, which may be a secret.
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout):
		err = re.tooSlow()
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		err = problem.New("regular expression %q needs more than %d MB to backtrack", re.pattern, maxBacktrack>>17).
			Fix("repeat a character class, as in [ab]*, rather than a group")
	}
	return m, end, err
}

func (re *Regexp) tooSlow() error {
	return problem.New("regular expression %q ran for more than %v", re.pattern, TimeLimit).
		Fix("avoid nested repeats such as (a+)+, which try every way to split the text")
}

// A Match is one place where a Regexp matched.
type Match struct {
	re    *Regexp
	text  string
	spans []int // each group's start and end; -1 if it took no part
}

// Span returns the byte offsets of a group, or -1, -1 if it took no part in the
// match. Group 0 is the whole match.
func (m *Match) Span(group int) (start, end int) { return m.spans[2*group], m.spans[2*group+1] }

// Group returns the text of a group, and whether it took part in the match.
func (m *Match) Group(group int) (string, bool) {
	start, end := m.Span(group)
	if start < 0 {
		return "", false
	}
	return m.text[start:end], true
}

// A subject is text as the matcher wants it.
type subject struct {
	text    string
	runes   []rune
	offsets []uint32 // of each rune and of the end; nil if each rune is one byte
}

func decode(s string) subject {
	in := subject{text: s, runes: make([]rune, 0, utf8.RuneCountInString(s))}
	wide := cap(in.runes) != len(s)
	if wide {
		in.offsets = make([]uint32, 0, cap(in.runes)+1)
	}
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
			r = 0xDC00 + rune(s[i]) // Python's surrogateescape
		}
		if in.runes = append(in.runes, r); wide {
			in.offsets = append(in.offsets, uint32(i))
		}
	}
	if wide {
		in.offsets = append(in.offsets, uint32(len(s)))
	}
	return in
}

func (in subject) offset(index int) int {
	if in.offsets == nil {
		return index
	}
	return int(in.offsets[index])
}

// Escape returns a pattern that matches exactly s, as re.escape does.
func Escape(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
