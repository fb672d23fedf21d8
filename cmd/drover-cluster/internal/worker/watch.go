package worker

import (
	"bytes"
	"context"
	"os"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
)

const (
	// glance is how often a worker sees whether its file's text has changed.
	glance = time.Second
	// recheck is how often it checks anyway, since the files that the text names change too.
	recheck = 30 * time.Second
	// applyTimeout and applyPause bound and space the attempts to act on a change.
	applyTimeout = time.Minute
	applyPause   = 5 * time.Second
)

// watchFile checks the workers' file now and after each change, until ctx ends. It calls
// changed with each one that can be used, and again later if that fails.
func (w *worker) watchFile(ctx context.Context, changed func(context.Context, *config.File) error) {
	files := make(chan *config.File, 1) // holds the newest
	go w.apply(ctx, files, changed)

	read := func() []byte {
		text, _ := os.ReadFile(w.Config) // the check says why not
		return text
	}
	logged, usable := map[string]bool{}, false
	var last []byte
	for text := read(); ctx.Err() == nil; {
		file := w.checkFile(logged)
		if file != nil && (!usable || !bytes.Equal(text, last)) {
			select {
			case <-files:
			default:
			}
			files <- file
		}
		last, usable = text, file != nil
		// A text counts once it has stayed for a glance, since an editor may be writing it.
		for due := time.Now().Add(recheck); sleep(ctx, glance) == nil; {
			before := text
			if text = read(); bytes.Equal(text, before) && (!bytes.Equal(text, last) || time.Now().After(due)) {
				break
			}
		}
	}
}

// checkFile logs the faults that are not in logged, and keeps that up to date. It returns
// the file, or nil if that cannot be used.
func (w *worker) checkFile(logged map[string]bool) *config.File {
	file, faults := config.Check(w.Config)
	w.metrics.checked(file, len(faults))
	message := "the workers' file has a fault; what does not depend on it still runs"
	if file == nil {
		message = "the workers' file has a fault, and nothing starts here until it is mended"
	}
	found := map[string]bool{}
	for _, fault := range faults {
		text := fault.Error()
		if !logged[text] {
			w.log.Error(message, "error", text)
		}
		logged[text], found[text] = true, true
	}
	if file == nil { // the check did not get as far as the other faults
		return nil
	}
	before := len(logged)
	for text := range logged {
		if !found[text] {
			delete(logged, text)
		}
	}
	if len(logged) == 0 && before > 0 {
		w.log.Info("the workers' file is sound again")
	} else if len(logged) < before {
		w.log.Info("a fault of the workers' file is mended", "left", len(logged))
	}
	return file
}

// apply runs beside the checks, so that those go on while Temporal is away.
func (w *worker) apply(ctx context.Context, files <-chan *config.File, changed func(context.Context, *config.File) error) {
	var file *config.File
	var again <-chan time.Time
	for failure := ""; ; {
		select {
		case file = <-files:
		case <-again:
		case <-ctx.Done():
			return
		}
		attempt, cancel := context.WithTimeout(ctx, applyTimeout)
		err := changed(attempt, file)
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			if failure != "" {
				w.log.Info("the workers' file is in effect now")
			}
			failure, again = "", nil
		default:
			if err.Error() != failure {
				w.log.Error("cannot put the workers' file into effect, and will keep trying", "error", err)
			}
			failure, again = err.Error(), time.After(applyPause)
		}
	}
}
