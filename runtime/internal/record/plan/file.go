package plan

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A plan's file is one line of JSON: its version, the SHA-256 of the plan's text, and that text.
// The plan has each diff and each list of hosts once, and its steps give their numbers.
const (
	version  = 1
	magic    = `{"drover_plan":`
	envelope = magic + `%d,"sha256":"%x","plan":%s}`
	maxFile  = 1 << 30
)

type stored struct {
	Review
	Steps   []storedStep    `json:"steps"`
	Files   []storedFile    `json:"files"`
	Diffs   []string        `json:"diffs"`
	Groups  [][]string      `json:"groups"`
	Request json.RawMessage `json:"request"`
	Basis   basis           `json:"basis"`
}

type storedStep struct {
	Step
	standing
	Changes []storedChange `json:"changes,omitzero"`
	Hosts   int            `json:"hosts"`
}

type storedChange struct {
	Change
	Diff int `json:"diff,omitzero"`
}

type storedFile struct {
	storedChange
	Hosts int `json:"hosts"`
}

// A table numbers things from 1, each once.
type table[T any] struct {
	rows    *[]T
	numbers map[string]int
}

func (t table[T]) number(key string, row T) int {
	if key != "" && t.numbers[key] == 0 {
		*t.rows = append(*t.rows, row)
		t.numbers[key] = len(*t.rows)
	}
	return t.numbers[key]
}

func row[T any](rows []T, number int) (none T) {
	if number < 1 || number > len(rows) {
		return none
	}
	return rows[number-1]
}

// Save writes the plan's file.
func (p *Plan) Save(w io.Writer) error {
	s := stored{Review: p.Review, Request: p.Request, Basis: p.basis}
	diffs, groups := table[string]{&s.Diffs, map[string]int{}}, table[[]string]{&s.Groups, map[string]int{}}
	change := func(c Change) storedChange { return storedChange{c, diffs.number(c.Diff, c.Diff)} }
	group := func(hosts []string) int { return groups.number(strings.Join(hosts, "\n"), hosts) }
	for _, step := range p.Steps {
		one := storedStep{Step: step, standing: step.standing, Hosts: group(step.Hosts)}
		for _, c := range step.Changes {
			one.Changes = append(one.Changes, change(c))
		}
		s.Steps = append(s.Steps, one)
	}
	for _, f := range p.Files {
		s.Files = append(s.Files, storedFile{change(f.Change), group(f.Hosts)})
	}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, envelope+"\n", version, sha256.Sum256(text), text)
	return err
}

// ErrNoPlan is the error for a file that does not begin as a plan does.
var ErrNoPlan = errors.New("it is not a plan")

// Read reads what [Plan.Save] wrote.
func Read(r io.Reader) (*Plan, error) {
	const bom = "\ufeff"
	data, err := io.ReadAll(io.LimitReader(r, int64(len(bom+magic))))
	if err == nil && bytes.HasPrefix(bytes.TrimPrefix(data, []byte(bom)), []byte(magic)) {
		data, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(data), r), maxFile+1))
	} else if err == nil {
		err = ErrNoPlan
	}
	if err != nil {
		return nil, err
	} else if len(data) > maxFile {
		return nil, problem.New("the plan is larger than %d GiB, which is the limit", maxFile>>30).Fix("plan the hosts in parts, with --limit")
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(bom)))
	var file struct {
		Version int `json:"drover_plan"`
		Plan    json.RawMessage
	}
	var s stored
	switch err := json.Unmarshal(data, &file); {
	case err == nil && file.Version > version:
		return nil, problem.New("the plan is of version %d, and this drover reads version %d", file.Version, version).Fix("upgrade drover")
	case err != nil, !bytes.Equal(data, fmt.Appendf(nil, envelope, version, sha256.Sum256(file.Plan), []byte(file.Plan))), json.Unmarshal(file.Plan, &s) != nil, !isID(s.ID):
		return nil, problem.New("the plan is damaged, or has been edited").Fix("use the file as drover plan wrote it, or make a new plan")
	}
	return s.plan(), nil
}

func isID(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

func (s *stored) plan() *Plan {
	p := &Plan{Review: s.Review, Request: s.Request, basis: s.Basis}
	p.Steps = []Step{}
	change := func(c storedChange) Change {
		c.Change.Diff = row(s.Diffs, c.Diff)
		return c.Change
	}
	for _, one := range s.Steps {
		step := one.Step
		step.standing, step.Hosts = one.standing, slices.Clip(row(s.Groups, one.Hosts))
		for _, c := range one.Changes {
			step.Changes = append(step.Changes, change(c))
		}
		p.Steps = append(p.Steps, step)
	}
	for _, f := range s.Files {
		p.Files = append(p.Files, File{change(f.storedChange), slices.Clip(row(s.Groups, f.Hosts))})
	}
	return p
}
