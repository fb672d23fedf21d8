package plan

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// A Ledger is a folder with a file for each plan that has been applied. While the run may
// still be resumed, that file holds its permits, sealed.
type Ledger struct {
	Dir  string
	Keys *seal.Keys
}

const (
	ledgerHeader = "drover applied 1\n"
	purpose      = "drover plan permits 1"
)

func (l Ledger) path(id string) string { return filepath.Join(l.Dir, id) }

// Unapplied refuses a plan that has been applied.
func (l Ledger) Unapplied(id string) error {
	info, err := os.Stat(l.path(id))
	if err != nil {
		return nil // Claim will say, if it is any other fault
	}
	remedy := "make a new plan; to run this one once more, add --again"
	if info.Size() > int64(len(ledgerHeader)) {
		remedy = "go on with that run by drover run --resume, or " + remedy
	}
	return problem.New("plan %s has been applied already, at %s", id, info.ModTime().Format("2006-01-02 15:04:05")).Fix("%s", remedy)
}

// Claim notes that a plan is being applied. Unless again is set, only one caller can.
func (l Ledger) Claim(p *Permits, again, resumable bool) error {
	data := []byte(ledgerHeader)
	if resumable {
		var plain bytes.Buffer
		if err := gob.NewEncoder(&plain).Encode(p); err != nil {
			return err
		}
		if sealed, err := l.Keys.SealOwn(purpose, data, plain.Bytes()); err == nil { // without a key no journal can be resumed either
			data = sealed
		}
	}
	write := atomicfile.Create
	if again {
		write = atomicfile.Write
	}
	err := os.MkdirAll(l.Dir, 0o700)
	if err == nil {
		err = write(l.path(p.Plan), data, 0o600)
	}
	switch {
	case errors.Is(err, fs.ErrExist) && l.Unapplied(p.Plan) != nil:
		return l.Unapplied(p.Plan)
	case err != nil && !again:
		return problem.New("cannot note that plan %s is applied: %w", p.Plan, err).Fix("set journal_dir to a folder that you may write")
	}
	return nil
}

// Finish drops the permits of a run that has nothing left to do.
func (l Ledger) Finish(id string) {
	_ = os.Truncate(l.path(id), int64(len(ledgerHeader))) // they are sealed, should this fail
}

// Permits returns those of a run that is to be resumed.
func (l Ledger) Permits(id string) (p *Permits, err error) {
	data, err := os.ReadFile(l.path(filepath.Base(id)))
	if err == nil {
		data, err = l.Keys.OpenOwn(purpose, strings.TrimPrefix(string(data), ledgerHeader))
	}
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&p)
	}
	if err != nil {
		return nil, problem.New("the run applies plan %s, and what that permits cannot be read: %w", id, err).Fix("make a new plan")
	}
	return p, nil
}
