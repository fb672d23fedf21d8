package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// prepare stages a revision, and installs the roles and collections that it pins. That has a
// process of its own, so that its files are not taken for those that a playbook wrote.
func (w *worker) prepare(ctx context.Context, a *warrant, pinned string) (*stage, error) {
	s, err := w.stage(ctx, a, pinned)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(s.process.Dir, "drover.lock")); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if _, err := s.errand(ctx, child.Install); err != nil {
		s.remove()
		return nil, fmt.Errorf("cannot install what drover.lock pins: %w", err)
	}
	return s, nil
}

// errand does something that touches no host, and so needs no lease but ctx.
func (s *stage) errand(ctx context.Context, what child.Errand) (*child.Result, error) {
	process, r := s.process, s.request
	leases := make(chan child.Lease, 1)
	defer context.AfterFunc(ctx, func() { leases <- child.Lease{Until: time.Now()} })()
	process.Leases = leases
	r.Do, r.Lease.Until, r.Grace = what, time.Now().Add(launch.AdmitTimeout), time.Second
	result, err := process.Run(ctx, r)
	switch {
	case err != nil:
		return nil, errors.New(err.Error()) // it is no ErrNoResult, since no host can have changed
	case result.Report.Error != "":
		return nil, errors.New(result.Report.Error)
	}
	return result, nil
}
