package file

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// mostMatches is what one result can hold.
const mostMatches = 100_000

// A survey is one run of find. It takes listings a page at a time, and keeps only the matches.
type survey struct {
	*find
	h          *sdk.Host
	r          *sdk.Result
	pending    []*search
	searches   int
	matches    []match
	looked     int
	byFolder   map[folder]int // how many were looked at in each, only with a limit
	skipped    abi.Dict
	incomplete bool
}

// A search is a directory still to be listed.
type search struct {
	look   abi.Stat
	list   abi.List
	number int
	level  int      // 0 for one of paths
	spoilt bool     // a file in it could not be read
	route  []string // where the links that lead to it point
}

// A folder is a directory's place in the order of results.
type folder struct {
	search int
	path   string // with NUL for each slash, so that it sorts before what it holds
}

func folderOf(search int, path string) folder {
	return folder{search, strings.ReplaceAll(path[:len(path)-len(files.Base(path))], "/", "\x00")}
}

func (a folder) compare(b folder) int { return cmp.Or(a.search-b.search, cmp.Compare(a.path, b.path)) }

type match struct {
	*abi.Entry
	in folder
}

// compare puts a directory's files first, then its directories, then what those hold.
func (a match) compare(b match) int {
	rank := func(m match) int {
		if m.Kind == abi.Directory {
			return 1
		}
		return 0
	}
	return cmp.Or(a.in.compare(b.in), rank(a)-rank(b), cmp.Compare(a.Path, b.Path))
}

// deepest is the last level that is listed, or 0 if there is none.
func (f *find) deepest() int {
	switch {
	case !f.recurse:
		return 1
	case f.depth > 0:
		return f.depth + 1 // Ansible counts the next level as examined too
	}
	return 0
}

func (s *survey) begin(path string, level int, route []string) {
	s.searches++
	list := abi.List{Path: path, Depth: max(0, s.deepest()-level), Paged: true}
	s.pending = append(s.pending, &search{look: abi.Stat{Path: path, Follow: true}, list: list, number: s.searches, level: level, route: route})
}

// walk takes one round trip for a few paths, and with follow more for their links.
func (s *survey) walk() error {
	const together = 16 // each may bring a whole page
	for _, path := range s.paths {
		s.begin(path, 0, nil)
	}
	for ops := s.clock(); len(s.pending) > 0; ops = nil {
		current := s.pending[:min(len(s.pending), together)]
		s.pending = s.pending[len(current):]
		for _, one := range current {
			ops = append(ops, &one.look, &one.list)
		}
		_ = s.h.Do(ops...) // each search has its own outcome
		for _, one := range current {
			if err := s.read(one); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(s.matches, match.compare)
	return nil
}

func (s *survey) read(one *search) error {
	switch path := one.look.Path; {
	case errors.Is(one.look.Err, abi.ErrTimeout), errors.Is(one.look.Err, abi.ErrSkipped):
		return one.look.Err
	case one.look.Entry.Kind != abi.Directory:
		if one.level == 0 {
			s.skip(path, "'"+path+"' is not a directory", true)
		}
		return nil
	case errors.Is(one.list.Err, abi.ErrPermission) && one.look.Entry.Access&5 != 5:
		s.shut(path)
		return nil
	}
	return files.Pages(s.h, &one.list, func(page []abi.Entry) error { return s.visit(one, page) })
}

// skip notes a path that could not be searched. Only a grave reason changes the result's msg.
func (s *survey) skip(path, reason string, grave bool) {
	const mostWarnings = 100
	if s.skipped = append(s.skipped, abi.Pair{Key: path, Value: reason}); len(s.skipped) <= mostWarnings {
		s.r.Warn("Skipped '%s' path due to this access issue: %s", path, reason)
	}
	s.incomplete = s.incomplete || grave
}

func (s *survey) shut(path string) { s.skip(path, "[Errno 13] Permission denied: '"+path+"'", false) }

func (s *survey) visit(one *search, page []abi.Entry) error {
	entries := page[:0]
	for _, e := range page {
		level := one.level + 1 + strings.Count(e.Path, "/")
		e.Path = files.Join(one.list.Path, e.Path)
		if s.looked++; s.limit.Set {
			if s.byFolder == nil {
				s.byFolder = map[folder]int{}
			}
			s.byFolder[folderOf(one.number, e.Path)]++
		}
		if s.depth > 0 && level > s.depth {
			continue
		}
		enters := level != s.deepest()
		if enters && e.Kind == abi.Directory && e.Access&5 != 5 {
			s.shut(e.Path)
		}
		if end := cmp.Or(e.Resolved, e.LinkTarget); enters && s.follow && e.Kind == abi.Symlink && !slices.Contains(one.route, end) {
			s.begin(e.Path, level, append(slices.Clone(one.route), end))
		}
		if !s.full() || (match{&e, folderOf(one.number, e.Path)}).compare(s.matches[len(s.matches)-1]) < 0 {
			entries = append(entries, e)
		}
	}
	entries, err := s.matching(s.h, entries, func(file, reason string) {
		// As in Ansible, the first such file of a search is listed under the search's own path.
		key := path.Clean(file)
		if !one.spoilt {
			key, one.spoilt = one.list.Path, true
		}
		s.skip(key, reason, true)
	})
	for _, e := range entries {
		// The text of a page is one string, which a part of it would keep in memory.
		e.Path, e.Owner, e.Group, e.Kind = strings.Clone(e.Path), strings.Clone(e.Owner), strings.Clone(e.Group), abi.FileKind(strings.Clone(string(e.Kind)))
		e.LinkTarget, e.Resolved, e.Context = "", "", ""
		s.matches = append(s.matches, match{&e, folderOf(one.number, e.Path)})
	}
	if s.limit.Set {
		slices.SortFunc(s.matches, match.compare)
		s.matches = s.matches[:min(len(s.matches), s.limit.Value)]
	}
	if err == nil && len(s.matches) > mostMatches {
		return sdk.Errorf("more than %d paths match, which is the most that one result holds", mostMatches).
			Fix("narrow the search, or set limit and repeat the task")
	}
	return err
}

func (s *survey) full() bool { return s.limit.Set && len(s.matches) == s.limit.Value }

// examined counts, as Ansible does, whole directories up to the one of the last match.
func (s *survey) examined() (count int) {
	if !s.full() {
		return s.looked
	}
	for f, n := range s.byFolder {
		if f.compare(s.matches[len(s.matches)-1].in) <= 0 {
			count += n
		}
	}
	return count
}
