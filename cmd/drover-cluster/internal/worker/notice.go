package worker

import sdk "go.temporal.io/sdk/worker"

func (w *worker) registerNotices(control sdk.Worker) {}
