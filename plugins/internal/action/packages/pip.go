package packages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type pip struct {
	names                               []string
	state, version, requirements, extra string
	executable, chdir, umask            string
	venv, venvCommand, venvPython       string
	sitePackages, editable, breakSystem bool
}

func (a *pip) Declare(s *sdk.Spec) {
	s.Doc("Installs and removes Python packages with the target's pip, making a virtual environment if need be.")
	s.CheckMode()
	s.Strings(&a.names, "name", "The packages, each with version constraints if need be; or their paths or URLs.")
	s.String(&a.version, "version", "The version, if name is one package.")
	s.String(&a.requirements, "requirements", "A requirements file on the target.")
	s.String(&a.state, "state", "What the packages should be.").Choices("absent", "forcereinstall", "latest", "present").Default("present")
	s.String(&a.extra, "extra_args", "More arguments for pip.")
	s.Bool(&a.editable, "editable", "Install the first name as pip -e does.")
	s.Bool(&a.breakSystem, "break_system_packages", "Let pip change a Python that the system's packages manage.")
	s.Path(&a.executable, "executable", "The pip to run. By default it is that of ansible_python_interpreter, or of python3.")
	s.Path(&a.chdir, "chdir", "The folder to run it in.")
	s.String(&a.umask, "umask", "The umask to run it with, in octal.")
	s.Path(&a.venv, "virtualenv", "The virtual environment to use, which is made if it is missing.")
	s.Path(&a.venvCommand, "virtualenv_command", "The command that makes it, such as python3 -m venv.").Default("virtualenv")
	s.String(&a.venvPython, "virtualenv_python", "The Python that virtualenv puts in it.")
	s.Bool(&a.sitePackages, "virtualenv_site_packages", "Let a new environment see the system's packages.")
	s.OneOf("name", "requirements")
	s.Exclusive("name", "requirements")
	s.Exclusive("executable", "virtualenv")
	s.Returns("cmd", "The pip command.")
	s.Returns("stdout", "What it printed.")
}

func (a *pip) Run(h *sdk.Host, r *sdk.Result) error {
	if a.umask != "" && strings.Trim(a.umask, "01234567") != "" {
		return sdk.Errorf("umask must be an octal integer")
	}
	specs, err := a.specs()
	if err != nil {
		return err
	}
	if a.venv != "" {
		a.venv = files.Join(a.chdir, a.venv)
	}
	if len(specs) == 0 && a.requirements == "" && a.venv == "" {
		r.Warn("No valid name or requirements file found.")
		return nil
	}
	var log transcript
	program, created, err := a.program(h, &log)
	if r.Changed = created != nil && err == nil; err != nil || r.Changed && h.Check {
		return err
	}
	command := created
	switch {
	case len(specs) > 0 || a.requirements != "":
		arguments, err := a.arguments(specs)
		if err != nil {
			return err
		}
		if command = slices.Concat(program, arguments); h.Check {
			return a.predict(h, r, program, specs)
		}
		if err := a.apply(h, r, &log, program, command, specs); err != nil {
			r.Set("cmd", command)
			return err
		}
	case created == nil:
		r.Warn("No valid name or requirements file found.")
		return nil
	}
	orNil := func(text string) any { return map[bool]any{true: text}[text != ""] }
	r.Dict = abi.DictOf("cmd", command, "name", map[bool]any{true: a.names}[a.names != nil], "version", orNil(a.version), "state", a.state,
		"requirements", orNil(a.requirements), "virtualenv", orNil(a.venv), "stdout", log.stdout, "stderr", log.stderr)
	return nil
}

// A transcript is what a task's commands have printed.
type transcript struct{ stdout, stderr string }

func (a *pip) freeze(h *sdk.Host, program []string) (*abi.Exec, error) {
	run, err := a.command(h, slices.Concat(program, []string{"list", "--format=freeze"}))
	if err == nil {
		_, err = tool.Output(h, "pip list failed", tool.Scratch(run))
	}
	return run, err
}

// predict counts whatever only pip could tell as a change.
func (a *pip) predict(h *sdk.Host, r *sdk.Result, program, specs []string) error {
	if r.Changed = a.extra != "" || a.editable || a.requirements != "" || a.state == "latest"; r.Changed {
		return nil
	}
	list, err := a.freeze(h, program)
	r.Changed = err == nil && wouldChange(a.state, specs, list.Stdout)
	r.Dict = abi.DictOf("cmd", strings.Join(program, " ")+" list --format=freeze", "stdout", list.Stdout, "stderr", list.Stderr)
	return err
}

func (a *pip) apply(h *sdk.Host, r *sdk.Result, log *transcript, program, command, specs []string) (err error) {
	// pip says "Successfully installed" each time that it builds from a path or URL,
	// so for those the lists before and after are compared.
	compare := a.state != "absent" && a.state != "forcereinstall" && (a.requirements != "" || slices.ContainsFunc(specs, isCheckout))
	var before, after *abi.Exec
	if compare {
		if before, err = a.freeze(h, program); err != nil {
			return err
		}
	}
	run, err := a.run(h, log, "pip failed", command)
	switch {
	case err != nil:
	case compare:
		after, err = a.freeze(h, program)
		r.Changed = r.Changed || err == nil && after.Stdout != before.Stdout
	default:
		r.Changed = r.Changed || strings.Contains(run.Stdout, "Successfully installed") || strings.Contains(run.Stdout, "Successfully uninstalled")
	}
	return err
}

// specs returns the names, mending those that were split at the commas between constraints.
func (a *pip) specs() (specs []string, _ error) {
	for part := range strings.SplitSeq(strings.Join(a.names, ","), ",") {
		part = strings.TrimSpace(part)
		switch last := len(specs) - 1; {
		case part == "":
		case last >= 0 && (strings.ContainsAny(part[:1], "<>=!") || strings.HasPrefix(part, "~=") || strings.Count(specs[last], "[") > strings.Count(specs[last], "]")):
			specs[last] += "," + part
		default:
			specs = append(specs, part)
		}
	}
	if a.version = strings.TrimSpace(a.version); a.version == "" {
		return specs, nil
	}
	if len(specs) != 1 || strings.ContainsAny(specs[0], "<>=") || a.state == "latest" {
		return nil, sdk.Errorf("version needs one name without constraints, and a state other than latest").Fix("write each as name==version")
	}
	if strings.ContainsAny(a.version[:1], "<>=!~") {
		return []string{specs[0] + a.version}, nil
	}
	return []string{specs[0] + "==" + a.version}, nil
}

func (a *pip) arguments(specs []string) ([]string, error) {
	extra, err := sdk.Split(a.extra)
	arguments := slices.Concat(map[string][]string{
		"present": {"install"}, "absent": {"uninstall", "-y"}, "latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"},
	}[a.state], extra)
	arguments = append(arguments, tool.Flag(a.editable && a.state != "absent" && len(specs) > 0 && !slices.Contains(extra, "-e"), "-e")...)
	for _, spec := range specs {
		arguments = append(arguments, tidy(spec))
	}
	return append(arguments, tool.Flag(a.requirements != "", "-r", a.requirements)...), err
}

// inPlace runs a command in a folder, with a umask, and with an environment's programs first
// on the PATH. The default is the folder for temporary files, so that no module in the user's
// home is taken for pip's.
const inPlace = `cd -- "${1:-${TMPDIR:-/tmp}}" || exit; [ -z "$2" ] || umask "$2"; PATH=${3:+$3/bin:}$PATH; shift 3
`

func (a *pip) script(text string, args ...string) *abi.Exec {
	run := tool.Script(inPlace+text, append([]string{a.chdir, a.umask, a.venv}, args...)...)
	run.Env = tool.Flag(a.breakSystem, "PIP_BREAK_SYSTEM_PACKAGES=1")
	return run
}

// command returns the operation that runs argv, with ~ and $NAME expanded in its words.
func (a *pip) command(h *sdk.Host, argv []string) (*abi.Exec, error) {
	words, err := tool.Words(h, sdk.Quote(argv...))
	return a.script(`exec "$@"`, words...), err
}

// run applies a command, and adds what it prints to log.
func (a *pip) run(h *sdk.Host, log *transcript, what string, command []string) (*abi.Exec, error) {
	run, err := a.command(h, command)
	if err == nil {
		err = tool.Apply(h, nil, what, run)
	}
	log.stdout, log.stderr = log.stdout+run.Stdout, log.stderr+run.Stderr
	return run, err
}

// findPip prints the command that is pip, a word on each line, or nothing for an environment
// that is yet to be made. It takes the environment, the executable and the interpreter's words.
const findPip = `if [ -n "$1" ]; then
	[ -e "$1/bin/activate" ] || exit 0
	for pip in "$1/bin/pip3" "$1/bin/pip"; do [ ! -x "$pip" ] || { echo "$pip"; exit; }; done
	echo "the environment $1 has no pip" >&2; exit 1
fi
pip=$2; shift 2
if [ -z "$pip" ] && "$@" -c 'import importlib.util as u; exit(not u.find_spec("pip"))' 2>/dev/null; then
	command -v "$1"; shift; printf '%s\n' "$@" -m pip
else
	command -v "${pip:=pip3}" || { echo "the target has no $pip" >&2; exit 1; }
fi`

// program returns the command that is pip. If it has to make the environment, created
// is the command that did, or in check mode would.
func (a *pip) program(h *sdk.Host, log *transcript) (program, created []string, _ error) {
	variable, err := h.Variable("ansible_python_interpreter")
	if err != nil {
		return nil, nil, err
	}
	python, _ := variable.(string)
	if strings.HasPrefix(python, "auto") {
		python = ""
	}
	find := func() ([]string, error) {
		output, err := tool.Output(h, "Unable to find pip", tool.Scratch(a.script(findPip, append([]string{a.venv, a.executable}, strings.Fields(cmp.Or(python, "python3"))...)...)))
		return tool.Lines(output), err
	}
	if program, err = find(); err != nil || len(program) > 0 {
		return program, nil, err
	}
	if created, err = sdk.Split(a.venvCommand); err != nil || len(created) == 0 {
		return nil, nil, sdk.Errorf("virtualenv_command is not a command: %q", a.venvCommand)
	}
	builtIn := slices.Contains(created, "venv") || slices.Contains(created, "-mvenv") || strings.HasSuffix(created[0], "pyvenv")
	if builtIn && a.venvPython != "" {
		return nil, nil, sdk.Errorf("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	which := a.script(`command -v "$1"`, created[0])
	which.ReadOnly = true
	path, err := tool.Output(h, "the target has no "+created[0], which)
	created[0], python = strings.TrimSpace(path), cmp.Or(a.venvPython, python)
	created = slices.Concat(created, tool.Flag(a.sitePackages, "--system-site-packages"), tool.Flag(!builtIn && python != "", "-p"+python), []string{a.venv})
	if h.Check { // an earlier task may be going to install the command
		return nil, created, nil
	}
	if err == nil {
		_, err = a.run(h, log, "cannot make the virtual environment", created)
	}
	if err == nil {
		program, err = find()
	}
	return program, created, err
}
