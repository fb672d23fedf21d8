package bridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Call is what a module needs beyond its [hostfuncs.Task].
type Call struct {
	Module *Module
	// Target makes the module's folder. The task's own, which may detach commands,
	// only runs it.
	Target hostfuncs.Target
	// Account is equal for targets that are the same user on the same machine.
	Account any
	// Variable reads a variable of the host that the task acts on, or gives nil.
	Variable func(ctx context.Context, name string) (any, error)
	// Delegated is set when the result's facts go to another host than that.
	Delegated bool
}

// Run runs a module and returns its result, failed or not. An error is what kept
// it from running.
func (s *Shipper) Run(ctx context.Context, call Call, task hostfuncs.Task) (value.Dict, error) {
	code, err := call.Module.code()
	if err == nil {
		err = hostfuncs.CheckPlatform(call.Module.Name, abi.POSIX, task.Target)
	}
	if err != nil {
		return value.Dict{}, err
	}
	call.Target, task.Target = hostfuncs.Gate(call.Target, task.Check), hostfuncs.Gate(task.Target, task.Check)
	r := &run{Call: call, task: task, code: code, depot: s.depot(call, task.Host)}
	if err := r.chooseInterpreter(ctx); err != nil {
		return value.Dict{}, err
	}
	result, err := r.attempt(ctx)
	if errors.Is(err, errGone) { // so nothing ran
		result, err = r.attempt(ctx)
	}
	if errors.Is(err, errNoInterpreter) {
		return value.Dict{}, problem.New("this task runs the module %s, whose interpreter %s is not on %s", fqcn.Bare(r.Module.Name), r.interpreter[0], task.Host).
			Fix("install it, or set %s", interpreterVariable(code))
	} else if err != nil {
		return value.Dict{}, err
	}
	if _, known := task.Variables.Fact(discoveredFact); r.discovered && !known && !call.Delegated {
		result = result.Set("ansible_facts", dictAt(result, "ansible_facts").Set(discoveredFact, r.interpreter[0]))
	}
	return result, nil
}

const discoveredFact = "discovered_interpreter_python"

// A run is one run of a module.
type run struct {
	Call
	task        hostfuncs.Task
	code        *code
	depot       *depot
	interpreter []string
	discovered  bool
}

// pythons are where ansible-core 2.20 looks for an interpreter, in its order.
var pythons = []string{"python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "/usr/bin/python3", "python3"}

func interpreterVariable(c *code) string {
	return "ansible_" + path.Base(c.interpreter[0]) + "_interpreter"
}

// chooseInterpreter lets the host's variables replace the one that the module names.
func (r *run) chooseInterpreter(ctx context.Context) error {
	if r.interpreter = r.code.interpreter; len(r.interpreter) == 0 {
		return nil
	}
	chosen, err := r.Variable(ctx, interpreterVariable(r.code))
	if err != nil {
		return err
	}
	isPython := path.Base(r.interpreter[0]) == "python"
	if chosen == nil && isPython {
		chosen = r.Module.catalog.settings.PythonInterpreter
	}
	words := strings.Fields(strings.Join(texts(chosen), " "))
	if isPython && (len(words) == 0 || slices.Contains([]string{"auto", "auto_silent", "auto_legacy", "auto_legacy_silent"}, words[0])) {
		if words, err = r.discover(ctx); err != nil {
			return err
		}
	}
	if len(words) > 0 {
		r.interpreter = slices.Concat(words, r.interpreter[1:])
	}
	return nil
}

func (r *run) discover(ctx context.Context) ([]string, error) {
	candidates := pythons
	if own, err := r.Variable(ctx, "ansible_interpreter_python_fallback"); err != nil {
		return nil, err
	} else if own != nil {
		candidates = texts(own)
	}
	python, err := r.depot.discover(ctx, candidates)
	if err == nil && python == "" {
		err = problem.New("this task runs the Python module %s, and %s has no Python", fqcn.Bare(r.Module.Name), r.task.Host).
			Fix("install python3 there in an earlier task, or set ansible_python_interpreter")
	}
	r.discovered = true
	return []string{python}, err
}

// attempt sends what the target lacks, and runs the module.
func (r *run) attempt(ctx context.Context) (value.Dict, error) {
	input, err := r.input(ctx)
	if err != nil {
		return value.Dict{}, err
	}
	files, run := r.programFiles, r.runProgram
	if r.code.style == pythonStyle {
		files, run = r.Module.payload, r.runPython
	}
	needed, err := files()
	if err != nil {
		return value.Dict{}, err
	}
	f, lacked, err := r.depot.place(ctx, needed)
	if err != nil {
		return value.Dict{}, err
	}
	out, err := run(ctx, f.dir, lacked, input)
	if errors.Is(err, errGone) {
		r.depot.forget(f)
	}
	if err != nil {
		return value.Dict{}, err
	}
	result, ok := out.result()
	if ok { // a module that crashed may have done so for want of room for its files
		r.depot.confirm(f, lacked)
	}
	return result, nil
}

func (r *run) needInterpreter() string {
	if len(r.interpreter) == 0 {
		return ""
	}
	return orGiveUp("command -v "+join(r.interpreter[:1])+" >/dev/null", errNoInterpreter)
}

// unlessWrapper ends a script if one of some words names a script, such as a shim of pyenv's.
// That may choose another Python each time, so none is kept warm behind it.
const unlessWrapper = `for d_word in %s; do read -r d_line <"$(command -v "$d_word")" && case $d_line in '#!'*) exit; esac; done` + "\n"

// runPython sends the files with the arguments, so that both take one round trip.
func (r *run) runPython(ctx context.Context, dir string, lacked []*source, arguments []byte) (*output, error) {
	input := fmt.Appendf(nil, "%s\n%s\n", r.Module.importName(), arguments)
	for _, file := range lacked {
		input = append(input, file.packed...)
	}
	launch := "exec " + join(r.interpreter) + " " + sdk.Quote(path.Join(dir, launcherFile))
	return execute(ctx, r.task.Target, &transport.Exec{
		Exec:   abi.Exec{Script: needFolder(dir) + r.needInterpreter() + launch, Env: r.task.Env},
		Server: transport.Server(needFolder(dir) + fmt.Sprintf(unlessWrapper, join(r.interpreter)) + launch + ` "$1"`),
		Stdin:  content(append(input, '\n')),
	})
}

// programFiles returns the file of a module that needs nothing of ansible-core.
func (r *run) programFiles() ([]*source, error) {
	if r.code.style == embeddedStyle { // its input is its file
		return nil, nil
	}
	return []*source{{name: r.programName(), packed: r.code.text}}, nil
}

func (r *run) programName() string { return r.Module.importName() + path.Ext(r.Module.Path) }

// runProgram runs such a module. Its input is kept in a file for as long as it runs.
func (r *run) runProgram(ctx context.Context, dir string, lacked []*source, input []byte) (*output, error) {
	program, spare := path.Join(dir, r.programName()), sdk.Quote(path.Join(dir, rand.Text()))
	for _, file := range lacked {
		store := fmt.Sprintf("cat >%s && chmod 700 %[1]s && mv -f %[1]s %s", spare, sdk.Quote(program))
		if _, err := r.depot.do(ctx, needFolder(dir)+store, content(file.packed)); err != nil {
			return nil, fmt.Errorf("send the module %s: %w", fqcn.Bare(r.Module.Name), err)
		}
	}
	command := slices.Clone(r.interpreter)
	if r.code.style != embeddedStyle {
		command = append(command, program)
	}
	script := fmt.Sprintf(`command -p cat >%s && %s %[1]s; set -- $?; command -p rm -f %[1]s; exit "$1"`, spare, join(command))
	return execute(ctx, r.task.Target, &transport.Exec{
		Exec: abi.Exec{Script: needFolder(dir) + r.needInterpreter() + script, Env: r.task.Env}, Stdin: content(input),
	})
}

// input returns the arguments in the form that the module takes.
func (r *run) input(ctx context.Context) ([]byte, error) {
	args, err := r.arguments(ctx)
	if err != nil {
		return nil, err
	}
	switch r.code.style {
	case pairStyle:
		var pairs []byte
		for name, v := range args.All() {
			pairs = fmt.Appendf(pairs, "%s=%s ", value.Str(name), sdk.Quote(value.Str(v)))
		}
		return pairs, nil
	case pythonStyle:
		args = value.DictOf("ANSIBLE_MODULE_ARGS", args)
	}
	text, err := pyjson.Encode(args, pyjson.Options{EnsureASCII: true})
	if r.code.style == embeddedStyle {
		return bytes.ReplaceAll(r.code.text, []byte(argsMark), []byte(text)), err
	}
	return []byte(text), err
}

// arguments adds those by which Ansible tells every module about the run. Only
// the ones that every release of ansible-core knows are sent.
func (r *run) arguments(ctx context.Context) (value.Dict, error) {
	temporary, err := r.Variable(ctx, "ansible_remote_tmp")
	if temporary == nil {
		temporary = "~/.ansible/tmp"
	}
	version := ""
	if core, err := r.Module.catalog.core(); err == nil {
		version = core.version
	}
	return r.task.Args.Merge(value.DictOf(
		"_ansible_check_mode", r.task.Check, "_ansible_no_log", r.task.NoLog, "_ansible_debug", false,
		"_ansible_diff", r.task.Diff, "_ansible_verbosity", r.task.Verbosity, "_ansible_version", version,
		"_ansible_module_name", fqcn.Bare(r.Module.Name), "_ansible_syslog_facility", "LOG_USER",
		"_ansible_shell_executable", "/bin/sh", "_ansible_keep_remote_files", false, "_ansible_remote_tmp", temporary,
	)), err
}
