package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/playbook"
)

// retryFiles lists each playbook's failed hosts in a file that --limit can read.
type retryFiles struct {
	screen *output.Screen
	dir    string
	books  []*playbook.Playbook // those whose recap is still to come
}

func (r *retryFiles) Print(e event.Event) {
	recap, ok := e.(event.Recap)
	if !ok || len(r.books) == 0 {
		return
	}
	book := r.books[0].Path
	r.books = r.books[1:]
	var hosts []byte
	for _, t := range recap.Hosts {
		if t.Failed+t.Unreachable > 0 {
			hosts = append(hosts, t.Host+"\n"...)
		}
	}
	if len(hosts) == 0 {
		return
	}
	dir := cmp.Or(r.dir, filepath.Dir(book))
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(book), filepath.Ext(book))+".retry")
	if err := cmp.Or(os.MkdirAll(dir, 0o777), os.WriteFile(path, hosts, 0o666)); err != nil {
		r.screen.Warn("cannot write the retry file: " + err.Error())
		return
	}
	r.screen.Println("\tto retry, use: --limit @" + path)
}
