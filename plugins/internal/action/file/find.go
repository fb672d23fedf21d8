package file

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type find struct {
	filter
	paths                     []string
	recurse, follow, checksum bool
	algorithm                 string
	depth                     int
	limit                     sdk.Optional[int]
}

func (f *find) Declare(s *sdk.Spec) {
	s.Doc("Lists the paths that meet all the given conditions: each directory's files by name, and then its directories.")
	s.CheckMode()
	s.Paths(&f.paths, "paths", "The directories to search.").Required().Aliases("name", "path")
	s.Bool(&f.recurse, "recurse", "Search their subdirectories too.")
	s.Int(&f.depth, "depth", "With recurse, how many levels to search.")
	s.Bool(&f.follow, "follow", "With recurse, enter the directories that links point to.")
	f.declare(s)
	sdk.Opt(s.Int, &f.limit, "limit", "The most paths to return.")
	s.Bool(&f.checksum, "get_checksum", "Give each file's checksum.")
	declareAlgorithm(s, &f.algorithm)
	s.Returns("files", "The paths found, each described much as by stat.")
	s.Returns("matched", "How many were found.")
	s.Returns("examined", "How many were looked at.")
	s.Returns("skipped_paths", "Those that could not be searched, each with the reason.")
}

func (f *find) Run(h *sdk.Host, r *sdk.Result) error {
	if f.limit.Set && f.limit.Value <= 0 {
		return sdk.Errorf("limit cannot be %d (use None for unlimited)", f.limit.Value)
	}
	if err := f.prepare(); err != nil {
		return err
	}
	skipped := abi.Dict{}
	r.Set("msg", "All paths examined")
	skip := func(path, reason string) {
		skipped.Set(path, reason)
		r.Warn("Skipped '%s' path due to this access issue: %s", path, reason)
		r.Set("msg", "Not all paths examined, check warnings for details")
	}
	entries, examined := f.walk(h, skip)
	matches, err := f.matching(h, entries, func(file, reason string) {
		skip(f.paths[slices.IndexFunc(f.paths, func(root string) bool { return strings.HasPrefix(file, files.Join(root, "")) })], reason)
	})
	if err != nil {
		return err
	}
	if f.limit.Set && len(matches) >= f.limit.Value {
		matches = matches[:f.limit.Value]
		examined = 1 + slices.IndexFunc(entries, func(e abi.Entry) bool { return e.Path == matches[len(matches)-1].Path })
		r.Set("msg", "Limit of matches reached")
	}
	described, err := f.describe(h, matches)
	r.Dict = append(r.Dict, abi.DictOf("files", described, "matched", len(matches), "examined", examined, "skipped_paths", skipped)...)
	return err
}

// A search is a directory still to be listed.
type search struct {
	look  abi.Stat
	list  abi.List
	level int      // 0 for one of paths
	route []string // where the links that lead to it point
}

// walk returns the entries below all of paths, with their whole paths. It takes
// one round trip, and with follow another for each link behind a link.
func (f *find) walk(h *sdk.Host, skip func(path, reason string)) (all []abi.Entry, examined int) {
	depth := 1
	if f.recurse {
		if depth = 0; f.depth > 0 {
			depth = f.depth + 1 // Ansible counts the next level as examined too
		}
	}
	var pending []*search
	begin := func(path string, level int, route []string) {
		pending = append(pending, &search{abi.Stat{Path: path, Follow: true}, abi.List{Path: path, Depth: max(0, depth-level)}, level, route})
	}
	for _, path := range f.paths {
		begin(path, 0, nil)
	}
	for ops := f.clock(); len(pending) > 0; ops = nil {
		current := pending
		for _, s := range current {
			ops = append(ops, &s.look, &s.list)
		}
		_ = h.Do(ops...) // each search has its own outcome
		pending = nil
		for _, s := range current {
			switch {
			case s.look.Entry.Kind != abi.Directory && s.level == 0:
				skip(s.look.Path, "'"+s.look.Path+"' is not a directory")
			case s.look.Entry.Kind == abi.Directory && s.list.Err != nil:
				skip(s.look.Path, s.list.Err.Error())
			}
			slices.SortFunc(s.list.Entries, walkOrder)
			for _, e := range s.list.Entries {
				level := s.level + 1 + strings.Count(e.Path, "/")
				e.Path = files.Join(s.list.Path, e.Path)
				if examined++; f.depth > 0 && level > f.depth {
					continue
				}
				if all = append(all, e); e.Kind == abi.Directory && e.Access&5 != 5 && level != depth {
					skip(e.Path, "[Errno 13] Permission denied: '"+e.Path+"'")
				}
				if end := cmp.Or(e.Resolved, e.LinkTarget); f.follow && e.Kind == abi.Symlink && level != depth && !slices.Contains(s.route, end) {
					begin(e.Path, level, append(slices.Clone(s.route), end))
				}
			}
		}
	}
	return all, examined
}

// walkOrder puts a directory's files first, then its directories, then what those hold.
func walkOrder(a, b abi.Entry) int {
	parent := func(e abi.Entry) string {
		return strings.ReplaceAll(e.Path[:len(e.Path)-len(files.Base(e.Path))], "/", "\x00")
	}
	rank := func(e abi.Entry) int {
		if e.Kind == abi.Directory {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(parent(a), parent(b)), rank(a)-rank(b), cmp.Compare(a.Path, b.Path))
}

func (f *find) describe(h *sdk.Host, matches []abi.Entry) ([]abi.Dict, error) {
	sums := make([]abi.Stat, len(matches))
	var ops []abi.Op
	for i, e := range matches {
		if f.checksum && e.Kind == abi.File {
			sums[i] = abi.Stat{Path: e.Path, Checksum: f.algorithm}
			ops = append(ops, &sums[i])
		}
	}
	err := h.Do(ops...)
	described := make([]abi.Dict, len(matches))
	for i, e := range matches {
		e.Checksum = sums[i].Entry.Checksum
		described[i] = describe(e)
		described[i].Set("pw_name", e.Owner)
		described[i].Set("gr_name", e.Group)
	}
	return described, err
}

// clock returns what asks the target for its time, if an age needs that.
func (f *filter) clock() []abi.Op {
	if f.age == "" {
		return nil
	}
	f.date.Argv = []string{"date", "+%s.%N"}
	return []abi.Op{&f.date}
}

func (f *filter) now() (float64, error) {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(f.date.Stdout), ".")
	if _, err := strconv.Atoi(fraction); err != nil {
		fraction = "999999" // this date has no %N, and no file may be newer than now
	}
	now, err := strconv.ParseFloat(whole+"."+fraction, 64)
	if err != nil || whole == "" {
		return 0, sdk.Errorf("the target's date did not tell the time: %s", f.date.Stderr)
	}
	return now, nil
}
