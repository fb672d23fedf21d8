// Package sweep times every action, filter, lookup, command and SDK on a small and a large
// input, beside Ansible where that has the same. Call [Run], and print its [Result].
//
// The files in subjects/ say what is timed, and kit/inputs.py makes the inputs. Filters,
// lookups and actions are the tasks of one playbook for each size, timed from its events.
// Actions run over SSH on a booted machine, so they need root. A command is timed whole.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Options say what to time, and where.
type Options struct {
	Root  string         // the repository, with drover built in bin/
	Dir   string         // a folder for scratch files, which the caller removes
	Only  *regexp.Regexp // picks subjects by kind and name, as in "filter upper"
	Alone bool           // leave out Ansible
}

// A size is a folder of inputs, made for n lines, items or records.
type size struct {
	name string
	n    int
}

var (
	small = size{"small", 10}
	large = size{"large", 20_000}
)

// A runner is drover or Ansible.
type runner string

const (
	drover  runner = "drover"
	ansible runner = "Ansible"
)

// A pass is one runner's turn at some subjects, on inputs of one size.
type pass struct {
	runner   runner
	size     size
	subjects []Subject
}

type sweep struct {
	Options
	server string // the URL at which Dir is served
	result Result
}

// Run times the chosen subjects. One that fails is in the result, and costs no other its
// turn. With an error comes what was timed until then.
func Run(ctx context.Context, o Options) (*Result, error) {
	subjects, err := Subjects()
	if err != nil {
		return nil, err
	}
	subjects = slices.DeleteFunc(subjects, func(s Subject) bool { return s.Skip != "" || !o.Only.MatchString(s.String()) })
	if len(subjects) == 0 {
		return nil, fmt.Errorf("no subject matches %q\n  fix: match a kind and a name from bench/sweep/subjects, as in 'filter (upper|lower)$'", o.Only)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(o.Dir)))
	defer server.Close()
	w := &sweep{Options: o, server: server.URL, result: Result{Subjects: len(subjects)}}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	return &w.result, errors.Join(
		w.timeExpressions(ctx, w.passes(subjects, Filter, Lookup)),
		w.timeCommands(ctx, w.passes(subjects, Command, SDK)),
		w.timeActions(ctx, w.passes(subjects, Action)),
	)
}

// prepare unpacks the kit, makes the inputs, and fills drover's cache of compiled Wasm.
func (w *sweep) prepare(ctx context.Context) error {
	kit, err := fs.Sub(files, "kit")
	if err != nil {
		return err
	}
	if err := os.CopyFS(w.Dir, kit); err != nil {
		return err
	}
	for _, z := range []size{small, large} {
		if err := os.Mkdir(w.folder(z), 0o755); err != nil {
			return err
		}
		if err := run(w.shell(ctx, z, `python3 ../inputs.py . $n && drover plugin compile`)); err != nil {
			return err
		}
	}
	return nil
}

// passes returns the turns that the subjects of some kinds need.
func (w *sweep) passes(subjects []Subject, of ...Kind) []pass {
	var passes []pass
	for _, z := range []size{small, large} {
		for _, r := range []runner{drover, ansible} {
			chosen := slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool {
				return !slices.Contains(of, s.Kind) || s.Fixed && z == large || r == ansible && (w.Alone || !s.hasPeer())
			})
			if len(chosen) > 0 {
				passes = append(passes, pass{r, z, chosen})
			}
		}
	}
	return passes
}

func (w *sweep) timeCommands(ctx context.Context, passes []pass) error {
	for _, p := range passes {
		for _, s := range p.subjects {
			line := s.Drover
			if p.runner == ansible {
				line = s.Ansible
			}
			err := run(w.shell(ctx, p.size, "rm -rf out; mkdir out\n"+s.Before))
			began := time.Now()
			if err == nil {
				err = run(w.shell(ctx, p.size, line))
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			w.result.add(p, s, time.Since(began), err)
		}
	}
	return nil
}

func (w *sweep) folder(z size) string { return filepath.Join(w.Dir, z.name) }

// shell returns a command that runs a script among the inputs of one size.
func (w *sweep) shell(ctx context.Context, z size, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-ec", script)
	cmd.Dir, cmd.Env = w.folder(z), append(os.Environ(), w.environment(z)...)
	return cmd
}

func (w *sweep) environment(z size) []string {
	return []string{
		"n=" + strconv.Itoa(z.n), "root=" + w.Root, "LC_ALL=C.UTF-8",
		"PATH=" + filepath.Join(w.Root, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"ANSIBLE_CONFIG=" + filepath.Join(w.Root, "bench/workloads/tuned.cfg"),
		"ANSIBLE_VAULT_PASSWORD_FILE=" + filepath.Join(w.folder(z), "password"),
		"XDG_STATE_HOME=" + filepath.Join(w.folder(z), "state"), "DROVER_JOURNAL_KEY=" + filepath.Join(w.Dir, "key"),
	}
}

// run runs cmd. Its error ends with the last of what cmd printed.
func run(cmd *exec.Cmd) error {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out[max(0, len(out)-1000):])
	}
	return nil
}
