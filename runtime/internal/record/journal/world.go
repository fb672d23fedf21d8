package journal

import (
	"context"
	"reflect"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// Record returns a world that writes down what happens in inner. In a resumed run, it
// answers from the journal wherever that has the answer.
func (w *Writer) Record(inner engine.World) engine.World { return &recorded{World: inner, w: w} }

type recorded struct {
	engine.World
	w       *Writer
	digests sync.Map // of each *playbook.Task by itself
}

func (r *recorded) BeginPlay(ctx context.Context) (context.Context, bool) {
	ctx, goOn := r.World.BeginPlay(ctx)
	if !goOn || !r.w.nextPlay() {
		return ctx, false
	}
	return r.w.between(ctx, ""), true
}

func (r *recorded) BeginBatch(start event.PlayStart, play *playbook.Play) {
	r.World.BeginBatch(start, play)
	r.w.nextBatch(start, play.Name)
	r.w.past.compareStrategy(r.w.play, start)
}

func (r *recorded) Track(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := r.World.Track(ctx, host)
	return r.w.between(ctx, host), r.w.track(host, inner)
}

func (*recorded) DigestPlay(play *playbook.Play) engine.Digest {
	return engine.Digest(digestBasis.written(reflect.ValueOf(play.Keywords)))
}

func (r *recorded) DigestTask(outer engine.Digest, t *playbook.Task) engine.Digest {
	own, ok := r.digests.Load(t)
	if !ok {
		own = digestBasis.written(reflect.ValueOf(t))
		r.digests.Store(t, own)
	}
	digest, _ := own.(Digest)
	return engine.Digest(Digest(outer).number(uint64(digest)))
}
