package secret

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/drover-run/drover/internal/value"
)

// Mask stands where a secret was.
const Mask = "********"

// short is the length from which a text is masked even inside a word, and a
// number at all. Anything shorter is part of too much else.
const short = 4

// A Set is the secrets that a run has met so far. Goroutines may share it. A nil
// Set has none, and one without any costs nothing to use.
type Set struct {
	count atomic.Int64 // of added

	mu      sync.RWMutex
	added   []string // in order
	known   map[string]bool
	byStart map[string][]string // by the first few bytes
	starts  [256]bool
}

// Empty reports whether there is nothing to mask.
func (s *Set) Empty() bool { return s.Len() == 0 }

// Len counts the texts that were added.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return int(s.count.Load())
}

// Since returns those that were added after the first n.
func (s *Set) Since(n int) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.added[n:len(s.added):len(s.added)]
}

// Add makes text a secret: as it is, as quotes and URLs escape it, and line by line.
func (s *Set) Add(text string) {
	if text = strings.TrimSpace(text); s == nil || text == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[text] {
		return
	}
	s.added = append(s.added, text)
	s.count.Add(1)
	s.add(text)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == text || strings.ContainsFunc(line, wordly) {
			for _, form := range formsOf(line) {
				s.add(form)
			}
		}
	}
}

// AddNumber makes a number's digits a secret, and reports whether it has enough to be one.
func (s *Set) AddNumber(n any) bool {
	digits := value.Str(n)
	if len(digits) >= short {
		s.Add(digits)
	}
	return len(digits) >= short
}

// AddValue makes a secret of each text and number in v, at any depth, but not of a dict's keys.
func (s *Set) AddValue(v any) {
	switch v := v.(type) {
	case string:
		s.Add(v)
	case int, value.Big, float64:
		s.AddNumber(v)
	case []any:
		for _, item := range v {
			s.AddValue(item)
		}
	case value.Dict:
		for _, item := range v.All() {
			s.AddValue(item)
		}
	}
}

func (s *Set) add(text string) {
	if s.known == nil {
		s.known, s.byStart = map[string]bool{}, map[string][]string{}
	}
	if !s.known[text] {
		s.known[text], s.starts[text[0]] = true, true
		for _, start := range startsOf(text) {
			s.byStart[start] = append(s.byStart[start], text)
		}
	}
}

func wordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Text returns text with [Mask] for each secret.
func (s *Set) Text(text string) string { return s.Replace(text, Mask) }

// Replace is [Set.Text] with another mask.
func (s *Set) Replace(text, mask string) string {
	if s.Empty() {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var masked []byte
	end := 0 // of the last secret; one that overlaps it shares its mask
	for i := range len(text) {
		if !s.starts[text[i]] {
			continue
		}
		if n := s.longestAt(text, i); n > 0 {
			if i >= end {
				masked = append(append(masked, text[end:i]...), mask...)
			}
			end = max(end, i+n)
		}
	}
	if end == 0 {
		return text
	}
	return string(append(masked, text[end:]...))
}

func (s *Set) longestAt(text string, i int) (length int) {
	rest := text[i:]
	if len(rest) >= short {
		for _, known := range s.byStart[rest[:short]] {
			length = max(length, lengthIn(rest, known))
		}
	}
	if length > 0 || i > 0 && wordly(rune(text[i-1])) {
		return length
	}
	for n := min(short-1, len(rest)); n > 0; n-- {
		if s.known[rest[:n]] && (n == len(rest) || !wordly(rune(rest[n]))) {
			return n
		}
	}
	return 0
}

// Value returns v with every secret in it masked, and whether there was one.
func (s *Set) Value(v any) (masked any, found bool) {
	if s.Empty() {
		return v, false
	}
	if err := value.Walkable(v); err != nil {
		return "(not shown: " + err.Error() + ")", true
	}
	return s.value(v)
}

func (s *Set) value(v any) (masked any, found bool) {
	switch t := v.(type) {
	case string:
		if text := s.Text(t); text != t {
			return text, true
		}
	case int, value.Big, float64:
		if digits := value.Str(v); len(digits) >= short && s.has(digits) {
			return Mask, true
		}
	case []any:
		return s.list(t)
	case value.Tuple:
		list, found := s.list(t)
		return value.Tuple(list), found
	case value.Dict:
		return s.dict(t, s.value, true)
	}
	return v, false
}

// Result is Value for an action's result or diff, whose own keys stay as they are,
// since programs go by them.
func (s *Set) Result(d value.Dict) (masked value.Dict, found bool) {
	if s.Empty() {
		return d, false
	}
	return s.dict(d, s.Value, false)
}

func (s *Set) has(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.known[text]
}

func (s *Set) list(items []any) (masked []any, found bool) {
	masked = items
	for i, item := range items {
		if item, changed := s.value(item); changed {
			if !found {
				masked, found = append([]any(nil), items...), true
			}
			masked[i] = item
		}
	}
	return masked, found
}

func (s *Set) dict(d value.Dict, mask func(any) (any, bool), keysToo bool) (masked value.Dict, found bool) {
	b := value.NewBuilder(d.Len())
	for key, v := range d.All() {
		v, inValue := mask(v)
		inKey := false
		if keysToo {
			key, inKey = mask(key)
		}
		b.Set(key, v)
		found = found || inValue || inKey
	}
	if !found {
		return d, false
	}
	return b.Dict(), true
}

// Error returns err with its text masked. Joined errors stay apart.
func (s *Set) Error(err error) error {
	if err == nil || s.Empty() {
		return err
	}
	text := s.Text(err.Error())
	if text == err.Error() {
		return err
	}
	many, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return &maskedError{text, err}
	}
	joined := &maskedErrors{text: text}
	for _, err := range many.Unwrap() {
		joined.parts = append(joined.parts, s.Error(err))
	}
	return joined
}

type maskedErrors struct {
	text  string
	parts []error
}

func (e *maskedErrors) Error() string   { return e.text }
func (e *maskedErrors) Unwrap() []error { return e.parts }

type maskedError struct {
	text  string
	cause error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause }
