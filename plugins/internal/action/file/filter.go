package file

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A filter is the conditions of a find.
type filter struct {
	patterns, excludes              []string
	kind, age, stamp, size, mode    string
	contains                        sdk.Optional[string]
	encoding                        string
	regex, hidden, exact, wholeFile bool

	seconds, bytes, bits int // age, size and mode, parsed
	searched             int // files whose text has been read
	date                 abi.Exec
}

func (f *filter) declare(s *sdk.Spec) {
	s.String(&f.kind, "file_type", "The kind of path to find.").Default("file").Choices("any", "directory", "file", "link")
	s.Strings(&f.patterns, "patterns", "Shell patterns, of which a path's last name must match one.").Aliases("pattern")
	s.Strings(&f.excludes, "excludes", "Patterns that it must not match.").Aliases("exclude")
	s.Bool(&f.regex, "use_regex", "Both are Python patterns, matched from the start of the name.")
	s.Bool(&f.hidden, "hidden", "Find names that start with a dot too.")
	s.String(&f.age, "age", "The least age, or if negative the greatest, in seconds or with s, m, h, d or w.")
	s.String(&f.stamp, "age_stamp", "The time that age counts from.").Default("mtime").Choices("atime", "ctime", "mtime")
	s.String(&f.size, "size", "A file's least size, or if negative the greatest, in bytes or with b, k, m, g or t.")
	s.Mode(&f.mode, "mode", "The permissions, in octal or symbolic form.")
	s.Bool(&f.exact, "exact_mode", "The permissions must equal mode. If false, they must share a bit with it.").Default(true)
	sdk.Opt(s.String, &f.contains, "contains", "A Python pattern that must match at the start of one of a file's lines.")
	s.Bool(&f.wholeFile, "read_whole_file", "Look for contains anywhere in the whole text.")
	s.String(&f.encoding, "encoding", "The files' encoding, for contains.")
}

func (f *filter) prepare() (err error) {
	var ok bool
	if f.seconds, ok = quantity(f.age, "smhdw", 1, 60, 3600, 86400, 604800); !ok {
		return sdk.Errorf("failed to process age").Fix("write a whole number and a unit, as in 2w or -30m")
	}
	if f.bytes, ok = quantity(f.size, "bkmgt", 1, 1<<10, 1<<20, 1<<30, 1<<40); !ok {
		return sdk.Errorf("failed to process size").Fix("write a whole number and a unit, as in 10m or -4k")
	}
	if f.mode != "" {
		f.bits, err = files.ApplyMode(f.mode, 0, 0, false)
	}
	return err
}

// quantity parses a number that may end in one of units.
func quantity(text, units string, factors ...int) (int, bool) {
	if text == "" {
		return 0, true
	}
	factor := 1
	if i := strings.Index(units, strings.ToLower(text[len(text)-1:])); i >= 0 {
		text, factor = text[:len(text)-1], factors[i]
	}
	n, err := strconv.Atoi(text)
	return n * factor, err == nil
}

// within reports whether n is at least limit, or for a negative limit at most its opposite.
func within(n, limit float64) bool { return limit >= 0 && n >= limit || limit < 0 && n <= -limit }

// admits applies the conditions that an entry alone can answer.
func (f *filter) admits(e abi.Entry, now float64) bool {
	stamp := e.Modified
	switch f.stamp {
	case "atime":
		stamp = e.Accessed
	case "ctime":
		stamp = e.Changed
	}
	return (f.kind == "any" || f.kind == string(e.Kind)) &&
		(f.hidden || !strings.HasPrefix(files.Base(e.Path), ".")) &&
		(f.age == "" || within(now-seconds(stamp), float64(f.seconds))) &&
		(e.Kind != abi.File || within(float64(e.Size), float64(f.bytes))) &&
		(f.mode == "" || f.exact && e.Mode == f.bits || !f.exact && e.Mode&f.bits != 0)
}

func (f *filter) matching(h *sdk.Host, entries []abi.Entry, skip func(file, reason string)) (matches []abi.Entry, err error) {
	var now float64
	if f.age != "" {
		if now, err = f.now(); err != nil {
			return nil, err
		}
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = files.Base(e.Path)
	}
	wanted, err := f.named(names, f.patterns)
	if err != nil {
		return nil, err
	}
	unwanted, err := f.named(names, f.excludes)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if (wanted[i] || len(f.patterns) == 0) && !unwanted[i] && f.admits(e, now) {
			matches = append(matches, e)
		}
	}
	if !f.contains.Set || f.kind != "file" {
		return matches, nil
	}
	return f.containing(h, matches, skip)
}

// named says for each name whether one of patterns matches it.
func (f *filter) named(names, patterns []string) ([]bool, error) {
	hits := make([]bool, len(names))
	for _, pattern := range patterns {
		search := abi.Search{Pattern: pattern, Texts: names, Anchored: true}
		if !f.regex {
			search.Pattern = files.GlobPattern(pattern)
		}
		if err := sdk.Help(&search); err != nil {
			return nil, err
		}
		for _, m := range search.Matches {
			hits[m.Index] = true
		}
	}
	return hits, nil
}
