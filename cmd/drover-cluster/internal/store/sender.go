package store

import (
	"context"
	"crypto/cipher"
	"crypto/ed25519"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// maxAbandoned keeps a page that Temporal will never take from starting volumes without end.
const maxAbandoned = 5

// A sender seals a stream's pages, and puts them into volumes.
type sender struct {
	stream
	cluster *launch.Cluster
	private ed25519.PrivateKey
	box     cipher.AEAD
	keys    []byte

	at          int  // the volume in use
	opened      bool // it exists, and has the keys
	pages, size int  // in it
	abandoned   int  // volumes, since a page last arrived
}

// send may be called again after an error. A reader skips a page that it has had.
func (s *sender) send(ctx context.Context, page signal) error {
	if !s.opened {
		if err := s.open(ctx); err != nil {
			return err
		}
	}
	page.body = s.box.Seal(nil, nil, page.body, nil)
	if page.kind == pageKind && (s.pages+1 >= volumePages || s.size+len(page.body) >= volumeBytes) {
		page.kind = turnKind
	}
	if err := s.signal(ctx, page); err != nil {
		return err
	}
	if s.pages, s.size, s.abandoned = s.pages+1, s.size+len(page.body), 0; page.kind == turnKind {
		s.turn()
	}
	return nil
}

func (s *sender) open(ctx context.Context) error {
	_, err := s.cluster.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: s.volume(s.at), TaskQueue: s.cluster.Queue, WorkflowExecutionTimeout: maxLife,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, // one that exists is no error
	}, VolumeType, s.launch)
	if err == nil {
		err = s.signal(ctx, signal{kind: keysKind, body: s.keys})
	}
	s.opened = err == nil
	return err
}

func (s *sender) signal(ctx context.Context, m signal) error {
	err := s.cluster.Temporal.SignalWorkflow(ctx, s.volume(s.at), "", pageSignal, s.sign(s.private, s.at, m))
	// Someone has closed the volume, or filled it with signals.
	if (is[*serviceerror.NotFound](err) || is[*serviceerror.InvalidArgument](err)) && s.abandoned < maxAbandoned {
		s.abandoned++
		s.turn()
	}
	return err
}

func (s *sender) turn() { s.at, s.opened, s.pages, s.size = s.at+1, false, 0, 0 }
