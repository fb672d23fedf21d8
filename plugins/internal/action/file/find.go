package file

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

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
	if err := cmp.Or(f.prepare(), doubtDetails(h, f.paths...)); err != nil {
		return err
	}
	s := &survey{find: f, h: h, r: r, skipped: abi.Dict{}}
	if err := s.walk(); err != nil {
		return err
	}
	msg, examined := "All paths examined", s.examined()
	if s.incomplete {
		msg = "Not all paths examined, check warnings for details"
	} else if s.full() {
		msg = "Limit of matches reached"
	}
	described, err := f.describe(h, s.matches)
	r.Dict = append(r.Dict, abi.DictOf("files", described, "msg", msg, "matched", len(s.matches), "examined", examined, "skipped_paths", s.skipped)...)
	return err
}

func (f *find) describe(h *sdk.Host, matches []match) ([]abi.Dict, error) {
	described := make([]abi.Dict, 0, len(matches))
	for part := range slices.Chunk(matches, 10_000) {
		sums := make([]abi.Stat, len(part))
		var ops []abi.Op
		for i, m := range part {
			if f.checksum && m.Kind == abi.File {
				sums[i] = abi.Stat{Path: m.Path, Checksum: f.algorithm}
				ops = append(ops, &sums[i])
			}
		}
		if err := h.Do(ops...); err != nil {
			return nil, err
		}
		for i, m := range part {
			m.Path, m.Checksum = path.Clean(m.Path), sums[i].Entry.Checksum
			d := describe(*m.Entry)
			d.Set("pw_name", accountName(m.Owner, m.UID))
			d.Set("gr_name", accountName(m.Group, m.GID))
			described, part[i].Entry = append(described, slices.Clone(d)), nil
		}
	}
	return described, nil
}

// clock returns what asks the target for its time, if an age needs that.
func (f *filter) clock() []abi.Op {
	if f.age == "" {
		return nil
	}
	f.date = abi.Exec{Utility: true, Argv: []string{"date", "+%s.%N"}, ReadOnly: true, Incidental: true}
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
