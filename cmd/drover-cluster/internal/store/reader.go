package store

import (
	"context"
	"crypto/cipher"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
)

// A Shelf is the streams of one launch. Goroutines may share it.
type Shelf struct {
	cluster *launch.Cluster
	launch  launch.Run
	access  Access
	// first has the first run of each volume that Temporal had listed. Anyone can start
	// another once that has closed, which must not hide it.
	first map[string]*workflowpb.WorkflowExecutionInfo
}

// Open returns a launch's shelf.
func Open(ctx context.Context, c *launch.Cluster, run launch.Run, access Access) (*Shelf, error) {
	if run.RunID == "" { // which means the latest, but pages are signed for one run
		about, err := c.Temporal.DescribeWorkflow(ctx, run.ID, "")
		if err != nil {
			return nil, err
		}
		run.RunID = about.RawResponse.GetWorkflowExecutionInfo().GetExecution().GetRunId()
	}
	s := &Shelf{c, run, access, map[string]*workflowpb.WorkflowExecutionInfo{}}
	request := &workflowservice.ListWorkflowExecutionsRequest{Namespace: c.Namespace, Query: fmt.Sprintf("WorkflowId STARTS_WITH %q", run.ID+".")}
	for {
		page, err := c.Temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("cannot list what %s has stored: %w", run.ID, err)
		}
		for _, info := range page.GetExecutions() {
			id := info.GetExecution().GetWorkflowId()
			if other := s.first[id]; other == nil || info.GetStartTime().AsTime().Before(other.GetStartTime().AsTime()) {
				s.first[id] = info
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return s, nil
		}
	}
}

// ReadAll returns the whole of a stream, or an error.
func (s *Shelf) ReadAll(ctx context.Context, name, ref string) (data []byte, err error) {
	r, err := s.Reader(name, ref)
	if err != nil {
		return nil, err
	}
	whole := true
	for page, err := range r.Pages(ctx, false) {
		if err != nil {
			return nil, err
		}
		data, whole = append(data, page.Data...), whole && page.Missed == 0
	}
	if !whole || !r.Complete() {
		return nil, problem.New("some or all of it is missing from Temporal").Fix("launch the job again, and let nobody delete the workflows %s.*", s.launch.ID)
	}
	return data, nil
}

// A Reader reads one stream, and keeps its place.
type Reader struct {
	stream
	shelf *Shelf

	box      cipher.AEAD
	at       int    // the volume
	next     uint32 // the page
	complete bool
}

// Reader returns a Reader at the start of a stream, which need not exist yet.
func (s *Shelf) Reader(name, ref string) (*Reader, error) {
	public, err := hex.DecodeString(ref)
	if err != nil || len(public) != ed25519.PublicKeySize {
		return nil, fmt.Errorf("%.80q names nothing that a worker has stored", ref)
	}
	return &Reader{stream: stream{s.launch, name, public}, shelf: s}, nil
}

// A Page is the next part of a stream.
type Page struct {
	Data   []byte
	Missed int // how many pages are missing before it
}

// Unreadable says why a stream cannot be read, when trying again would not help.
type Unreadable struct{ Cause error }

func (e Unreadable) Error() string { return e.Cause.Error() }
func (e Unreadable) Unwrap() error { return e.Cause }

// Begun reports whether any page has been read.
func (r *Reader) Begun() bool { return r.next > 0 }

// Complete reports whether the stream's last page has been read.
func (r *Reader) Complete() bool { return r.complete }

// Pages yields the pages that r has not yet read. With wait, it waits for more while
// their volume is open. It may end before the stream is complete, and be called again.
func (r *Reader) Pages(ctx context.Context, wait bool) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		if err := r.read(ctx, wait, yield); err != nil && !errors.Is(err, errStopped) {
			yield(Page{}, err)
		}
	}
}

var errStopped = errors.New("no more pages are wanted")

func (r *Reader) read(ctx context.Context, wait bool, yield func(Page, error) bool) error {
	for !r.complete {
		at := r.at
		if err := r.readVolume(ctx, wait, yield); err != nil {
			return err
		}
		if r.complete || r.at != at {
			continue
		}
		// The writer leaves a volume without a word if it cannot write there.
		later, err := r.laterVolume(ctx)
		if err != nil || later == 0 {
			return err
		}
		if err := r.readVolume(ctx, false, yield); err != nil { // which may have grown meanwhile
			return err
		}
		if r.at == at {
			r.at = later
		}
	}
	return nil
}

func (r *Reader) readVolume(ctx context.Context, wait bool, yield func(Page, error) bool) error {
	for m, err := range r.signals(ctx, r.at, wait) {
		switch {
		case is[*serviceerror.NotFound](err):
			return nil
		case err != nil:
			return err
		case m.kind == keysKind:
			if err := r.unlock(m.body); err != nil {
				return Unreadable{err}
			}
		case m.number >= r.next && r.box != nil:
			data, err := r.unseal(m.body)
			if err != nil {
				return Unreadable{fmt.Errorf("its page %d is damaged: %w", m.number, err)}
			}
			page := Page{data, int(m.number - r.next)}
			if r.next, r.complete = m.number+1, m.kind == lastKind; m.kind == turnKind {
				r.at++
			}
			if !yield(page, nil) {
				return errStopped
			}
			if m.kind != pageKind {
				return nil
			}
		}
	}
	return nil
}

// laterVolume returns the next volume that the writer has used, or 0.
func (r *Reader) laterVolume(ctx context.Context) (int, error) {
	for n := r.at + 1; ; n++ {
		for _, err := range r.signals(ctx, n, false) {
			switch {
			case err == nil:
				return n, nil
			case !is[*serviceerror.NotFound](err):
				return 0, err
			case r.shelf.first[r.volume(n+1)] == nil:
				return 0, nil
			}
		}
	}
}

// signals yields those in a volume that the writer has signed.
func (r *Reader) signals(ctx context.Context, volume int, wait bool) iter.Seq2[signal, error] {
	return func(yield func(signal, error) bool) {
		id := r.volume(volume)
		events := r.shelf.cluster.Temporal.GetWorkflowHistory(ctx, id, r.shelf.first[id].GetExecution().GetRunId(), wait, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			e, err := events.Next()
			if err != nil {
				yield(signal{}, err)
				return
			}
			var data []byte
			if converter.GetDefaultDataConverter().FromPayloads(e.GetWorkflowExecutionSignaledEventAttributes().GetInput(), &data) != nil {
				continue
			}
			if m, ok := r.verify(volume, data); ok && !yield(m, nil) {
				return
			}
		}
	}
}

func (r *Reader) unlock(text []byte) (err error) {
	if r.box != nil {
		return nil
	}
	var k keys
	if err := json.Unmarshal(text, &k); err != nil {
		return err
	}
	r.box, err = k.open(r.shelf.access)
	return err
}

func (r *Reader) unseal(sealed []byte) ([]byte, error) {
	packed, err := r.box.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, err
	}
	return decompressor().DecodeAll(packed, nil)
}
