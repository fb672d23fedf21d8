package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// A subject's time is that between two tasks that do nothing, named by these words and the
// subject. So the tasks that an include brings count as its own.
const (
	beginMark = "begin "
	endMark   = "end "
)

type task = map[string]any

func (w *sweep) timeExpressions(ctx context.Context, passes []pass) error {
	script, err := w.stage(passes, "localhost", "-i hosts.ini", nil)
	if err != nil {
		return err
	}
	return errors.Join(run(exec.CommandContext(ctx, "bash", "-c", script)), w.collect(passes))
}

// timeActions has all passes share one machine, so each subject's Before must undo its task.
func (w *sweep) timeActions(ctx context.Context, passes []pass) error {
	if len(passes) == 0 {
		return nil
	}
	script, err := w.stage(passes, "booted", `-i "$INVENTORY"`, []task{{"ping": nil}})
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(w.Root, "tools/booted"), "bash", "-c",
		fmt.Sprintf("bash %q %q || exit\n%s", filepath.Join(w.Dir, "furnish.sh"), w.Root, script))
	cmd.Env = append(os.Environ(), "BOOTED_SHARE="+w.Dir, "BOOTED_PACKAGES="+filepath.Join(w.Dir, "packages"))
	return errors.Join(run(cmd), w.collect(passes))
}

// stage writes a playbook for each pass, and returns a script that runs them all.
func (w *sweep) stage(passes []pass, hosts, inventory string, opening []task) (string, error) {
	var script strings.Builder
	for _, p := range passes {
		// Loading its plugins is part of a runner's start, which the commands' times cover.
		tasks := append([]task{{"debug": task{"msg": "{{ ['a' | quote, '::1' | ansible.utils.ipaddr] }}"}}}, opening...)
		for _, s := range p.subjects {
			tasks = append(tasks, s.block(p.size))
		}
		text, err := yaml.Marshal([]task{{"hosts": hosts, "gather_facts": false, "vars": task{"server": w.server + "/" + p.size.name}, "tasks": tasks}})
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(w.file(p, "yml"), text, 0o600); err != nil {
			return "", err
		}
		command := "drover run --output json"
		if p.runner == ansible {
			command = "ANSIBLE_CALLBACK_PLUGINS=.. ANSIBLE_STDOUT_CALLBACK=events ansible-playbook"
		}
		fmt.Fprintf(&script, "cd %q; export", w.folder(p.size))
		for _, setting := range w.environment(p.size) {
			fmt.Fprintf(&script, " %q", setting)
		}
		fmt.Fprintf(&script, "\n%s %s -e @vars.json %q </dev/null >%q || failed=1\n", command, inventory, w.file(p, "yml"), w.file(p, "jsonl"))
	}
	return script.String() + "exit ${failed-0}", nil
}

func (w *sweep) file(p pass, suffix string) string {
	return filepath.Join(w.folder(p.size), fmt.Sprintf("%s-%s.%s", p.runner, p.subjects[0].Kind, suffix))
}

// block returns the tasks that prepare s and time it. The play goes on if they fail.
func (s Subject) block(z size) task {
	var tasks []task
	timed := s.Task
	switch {
	case s.Kind == Action:
		script := fmt.Sprintf("n=%d; . /srv/kit/begin.sh\n%s", z.n, s.Before)
		tasks = append(tasks, task{"raw": "{{ before }}", "vars": task{"before": script}})
	case z == small: // Ansible keeps an error as a value, which fails only once it is used
		timed = task{"debug": task{"msg": "{{ " + s.Expression + " }}"}}
	default: // printing a large value would cost more than making it
		timed = task{"debug": task{"msg": "{{ (" + s.Expression + ") is none }}"}}
	}
	mark := func(word string) task { return task{"name": word + s.String(), "meta": "noop"} }
	return task{
		"block":  append(tasks, mark(beginMark), timed, mark(endMark)),
		"rescue": []task{{"name": s.String(), "debug": task{"msg": "{{ ansible_failed_result | string | truncate(600) }}"}}},
	}
}

// An event is a line of drover's JSON output, or of kit/events.py's.
type event struct {
	Time   time.Time
	Task   struct{ Name string }
	Result struct{ Msg any }
}

// collect adds to the result what the events of each pass say.
func (w *sweep) collect(passes []pass) error {
	for _, p := range passes {
		events, err := lastEvents(w.file(p, "jsonl"))
		if err != nil {
			return err
		}
		for _, s := range p.subjects {
			var failure error
			end, ended := events[endMark+s.String()]
			if rescue, failed := events[s.String()]; failed {
				failure = fmt.Errorf("%v", rescue.Result.Msg)
			} else if !ended {
				failure = errors.New("the playbook stopped before its end")
			}
			w.result.add(p, s, end.Time.Sub(events[beginMark+s.String()].Time), failure)
		}
	}
	return nil
}

// lastEvents returns the last event of each task in a file, by the task's name.
func lastEvents(path string) (map[string]event, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	events := map[string]event{}
	for lines := json.NewDecoder(file); lines.More(); {
		var e event
		if err := lines.Decode(&e); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		events[e.Task.Name] = e
	}
	return events, nil
}
