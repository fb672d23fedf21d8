package bridge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Shipper runs modules on targets, and remembers what it has sent to each.
// The zero Shipper is ready. Close it when the run is over.
type Shipper struct {
	depots sync.Map // of *depot, by [Call.Account]
}

// A depot is the private folder of one user on one target.
type depot struct {
	target hostfuncs.Target
	host   string

	mu     sync.Mutex
	dir    string          // "" until it is made
	sent   map[string]bool // by path
	python string          // once discovered
}

func (s *Shipper) depot(call Call, host string) *depot {
	d, _ := s.depots.LoadOrStore(call.Account, &depot{target: call.Target, host: host})
	return d.(*depot)
}

// cleanupTime is how long the end of a run waits for a host that has gone away.
const cleanupTime = 10 * time.Second

// Close removes what was sent, and warns of what it could not.
func (s *Shipper) Close(ctx context.Context, warn func(string)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	var removing sync.WaitGroup
	for _, v := range s.depots.Range {
		d := v.(*depot)
		removing.Go(func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.dir == "" {
				return
			}
			if _, err := d.do(ctx, d.dir, "exec rm -rf "+sdk.Quote(d.dir), nil); err != nil && !errors.Is(err, errGone) {
				warn(fmt.Sprintf("The modules in %s on %s could not be removed: %v", d.dir, d.host, err))
			}
		})
	}
	removing.Wait()
}

// makeFolder prefers a place from which a binary module may run.
const makeFolder = `for need in -x -f; do
	for base in "$TMPDIR" /tmp /var/tmp "$HOME"; do
		[ -d "$base" ] && dir=$(mktemp -d "$base/drover-modules.XXXXXXXXXX") || continue
		touch "$dir/mark" && chmod 700 "$dir/mark" && [ $need "$dir/mark" ] && exec printf %s "$dir"
		rm -rf "$dir"
	done
done
exit 1`

// stock sends the files that the folder lacks, and returns its path. Store gives
// the command that takes them in.
func (d *depot) stock(ctx context.Context, files []*source, store func(dir string) string) (dir string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir == "" {
		if d.dir, err = d.do(ctx, "", makeFolder, nil); err != nil {
			return "", fmt.Errorf("make a folder for modules: %w", err)
		}
		d.sent = map[string]bool{}
	}
	var packed []byte
	for _, f := range files {
		if !d.sent[f.path] {
			packed = append(packed, f.packed...)
		}
	}
	if packed == nil {
		return d.dir, nil
	}
	if _, err := d.do(ctx, d.dir, store(d.dir), packed); err != nil {
		return d.dir, err
	}
	for _, f := range files {
		d.sent[f.path] = true
	}
	return d.dir, nil
}

// forget makes the next task start afresh, if another has not yet done so.
func (d *depot) forget(dir string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir == dir {
		d.dir = ""
	}
}

// discover returns the first of some interpreters that the target has, or "".
func (d *depot) discover(ctx context.Context, candidates []string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.python != "" {
		return d.python, nil
	}
	found, err := d.do(ctx, "", "for p in "+join(candidates)+`; do command -v "$p" && break; done; true`, nil)
	d.python = strings.TrimSpace(found)
	return d.python, err
}

// do runs a script that should succeed, and returns its output.
func (d *depot) do(ctx context.Context, dir, script string, input []byte) (string, error) {
	out, err := execute(ctx, d.target, dir, &transport.Exec{Exec: abi.Exec{Script: script}}, input)
	if err == nil && out.status != 0 {
		return "", fmt.Errorf("status %d: %s", out.status, strings.TrimSpace(out.stderr.String()))
	}
	return out.stdout.String(), err
}

// A script says why it ran nothing by one of these as its whole output.
var (
	errGone          = errors.New("the folder of modules has been removed from the target")
	errNoInterpreter = errors.New("the interpreter is missing")
)

func orGiveUp(condition string, why error) string {
	return condition + " || { printf %s " + sdk.Quote(why.Error()) + "; exit 1; }\n"
}

type output struct {
	stdout, stderr boundedText
	status         int
}

// execute runs a script, provided that dir, if given, is still the user's own.
// After a reboot it may be gone, and anyone may have made another of its name.
func execute(ctx context.Context, target hostfuncs.Target, dir string, op *transport.Exec, input []byte) (*output, error) {
	if dir != "" {
		op.Script = orGiveUp(fmt.Sprintf("[ ! -h %s ] && [ -O %[1]s ] && [ -f %[1]s/mark ]", sdk.Quote(dir)), errGone) + op.Script
	}
	if input != nil {
		op.Stdin = content(input)
	}
	out := &output{}
	op.Stdout, op.Stderr = &out.stdout, &out.stderr
	if err := target.Do(ctx, op); err != nil {
		return out, err
	}
	out.status = op.Status
	for _, err := range []error{errGone, errNoInterpreter} {
		if out.stdout.String() == err.Error() {
			return out, err
		}
	}
	return out, op.Err
}

// join quotes a command's words. A leading ~/ keeps its meaning.
func join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = sdk.Quote(word); strings.HasPrefix(word, "~/") {
			quoted[i] = "~/" + sdk.Quote(word[2:])
		}
	}
	return strings.Join(quoted, " ")
}

type content []byte

func (c content) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c)), nil }
func (c content) Size() int64                  { return int64(len(c)) }

// maxOutput is the most that a module may print on each of its outputs.
const maxOutput = 64 << 20

type boundedText struct{ text strings.Builder }

func (b *boundedText) String() string { return b.text.String() }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		return 0, problem.New("the module printed more than %d MiB", maxOutput>>20).Fix("ask it for less")
	}
	return b.text.Write(p)
}
