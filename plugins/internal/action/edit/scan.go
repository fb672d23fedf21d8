package edit

import (
	"iter"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A file may have millions of lines. So an edit looks at them a window at a time, names
// them by their offsets, and builds only the new text.

// window is about how many bytes of lines go to the host at once. It is below the size
// of the buffer that the SDK keeps, so that a scan leaves no garbage.
const window = 32 << 10

// A span is text[from:to]: whole lines, with their ends.
type span struct {
	from, to int
	expanded string // what a search's template came to
}

// A scanner finds lines.
type scanner struct {
	split  func(text string) iter.Seq[string]
	choose func(lines []string) ([]abi.Match, error)
}

// searching chooses the lines in which a pattern is found.
func searching(pattern, template string) func([]string) ([]abi.Match, error) {
	return func(lines []string) ([]abi.Match, error) {
		search := abi.Search{Pattern: pattern, Texts: lines, Template: template}
		err := sdk.Help(&search)
		return search.Matches, err
	}
}

// locate returns where a pattern first matches in a whole text, or nil.
func locate(pattern, text string) (*abi.Match, error) {
	search := abi.Search{Pattern: pattern, Texts: []string{text}, Spans: true}
	if err := sdk.Help(&search); err != nil || len(search.Matches) == 0 {
		return nil, err
	}
	return &search.Matches[0], nil
}

// where chooses the lines that pass a test.
func where(test func(line string) bool) func([]string) ([]abi.Match, error) {
	return func(lines []string) (matches []abi.Match, _ error) {
		for i, text := range lines {
			if test(text) {
				matches = append(matches, abi.Match{Index: i})
			}
		}
		return matches, nil
	}
}

// find returns the first line that is chosen, or else the last. It is nil if none is.
func (s scanner) find(text string, first bool) (found *span, err error) {
	err = s.each(text, !first, func(l span) bool {
		found = &l
		return false
	})
	return found, err
}

// each yields the lines that are chosen, from the start or from the end.
func (s scanner) each(text string, backward bool, yield func(span) bool) error {
	parts := windows(text)
	if backward {
		slices.Reverse(parts)
	}
	var lines []string
	var chosen []span
	for _, part := range parts {
		lines, chosen = slices.AppendSeq(lines[:0], s.split(text[part.from:part.to])), chosen[:0]
		matches, err := s.choose(lines)
		if err != nil {
			return err
		}
		at, index := part.from, 0
		for _, m := range matches {
			for ; index < m.Index; index++ {
				at += len(lines[index])
			}
			chosen = append(chosen, span{at, at + len(lines[index]), m.Expanded})
		}
		if backward {
			slices.Reverse(chosen)
		}
		for _, l := range chosen {
			if !yield(l) {
				return nil
			}
		}
	}
	return nil
}

// windows cuts text after newlines. Even an empty text has one, so that a bad pattern is noticed.
func windows(text string) (parts []span) {
	for from := 0; ; {
		end := min(from+window, len(text))
		rest := strings.IndexByte(text[end:], '\n')
		if rest < 0 {
			return append(parts, span{from: from, to: len(text)})
		}
		parts, from = append(parts, span{from: from, to: end + rest + 1}), end+rest+1
	}
}

// lineEnds are those of Python's splitlines.
var lineEnds = []string{"\n", "\r\n", "\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\u0085", "\u2028", "\u2029"}

// splitLines is [strings.Lines] with all of lineEnds.
func splitLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			n := lineLength(rest)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func lineLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c >= ' ' && c != "\u0085"[0] && c != "\u2028"[0] {
			continue
		}
		for _, end := range lineEnds {
			if strings.HasPrefix(text[i:], end) {
				return i + len(end)
			}
		}
	}
	return len(text)
}
