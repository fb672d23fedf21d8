package output

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// RetryFiles lists each playbook's failed hosts in a file that --limit can read.
type RetryFiles struct {
	Screen    *Screen
	Dir       string   // by default, the playbook's
	Playbooks []string // those whose recap is still to come
}

// Print implements [Printer].
func (r *RetryFiles) Print(e event.Event) {
	recap, ok := e.(event.Recap)
	if !ok || len(r.Playbooks) == 0 {
		return
	}
	book := r.Playbooks[0]
	r.Playbooks = r.Playbooks[1:]
	var hosts []byte
	for _, t := range recap.Hosts {
		if t.Failed+t.Unreachable > 0 {
			hosts = append(hosts, t.Host+"\n"...)
		}
	}
	if len(hosts) == 0 {
		return
	}
	dir := cmp.Or(r.Dir, filepath.Dir(book))
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(book), filepath.Ext(book))+".retry")
	if err := cmp.Or(os.MkdirAll(dir, 0o777), os.WriteFile(path, hosts, 0o666)); err != nil {
		r.Screen.Warn("cannot write the retry file: " + err.Error())
		return
	}
	r.Screen.Println("\tto retry, use: --limit @" + path)
}
