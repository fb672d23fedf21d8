package journal

import (
	"context"

	"github.com/drover-run/drover/runtime/internal/engine"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/playbook"
)

// Record returns a world that writes down what happens in inner. In a resumed run, it
// answers from the journal wherever that has the answer.
func (w *Writer) Record(inner engine.World) engine.World { return &recorded{World: inner, w: w} }

type recorded struct {
	engine.World
	w       *Writer
	digests taskDigests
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
}

func (r *recorded) Track(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := r.World.Track(ctx, host)
	return r.w.between(ctx, host), r.w.track(host, inner)
}

func (r *recorded) DigestPlay(play *playbook.Play) engine.Digest {
	return engine.Digest(r.digests.play(play))
}

func (r *recorded) DigestTask(outer engine.Digest, t *playbook.Task) engine.Digest {
	return engine.Digest(r.digests.task(Digest(outer), t))
}
