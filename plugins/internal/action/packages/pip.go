package packages

import (
	"cmp"
	"slices"
	"strings"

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
	s.Bool(&a.editable, "editable", "Install each name as pip -e does.")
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
	orNil := func(text string) any { return map[bool]any{true: text}[text != ""] }
	r.Dict = abi.DictOf("name", a.names, "version", orNil(a.version), "state", a.state, "requirements", orNil(a.requirements), "virtualenv", orNil(a.venv))
	if len(specs) == 0 && a.requirements == "" {
		r.Warn("No valid name or requirements file found.")
		return nil
	}
	program, err := a.program(h, r)
	if err != nil || r.Changed && h.Check {
		return err
	}
	arguments, err := a.arguments(specs)
	if err != nil {
		return err
	}
	r.Set("cmd", slices.Concat(program, arguments))
	freeze := func() (string, error) {
		return tool.Output(h, "pip list failed", a.command(slices.Concat(program, []string{"list", "--format=freeze"})))
	}
	// pip says "Successfully installed" each time that it builds from a path or URL,
	// so for those the lists before and after are compared.
	compare := a.requirements != "" || slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "+") && isLocation(spec) })
	var before string
	if h.Check || compare {
		if before, err = freeze(); err != nil {
			return err
		}
	}
	if h.Check {
		r.Changed = a.extra != "" || a.requirements != "" || wouldChange(a.state, specs, before)
		return nil
	}
	run := a.command(slices.Concat(program, arguments))
	_, err = tool.Output(h, "pip failed", run)
	r.Set("stdout", run.Stdout)
	r.Set("stderr", run.Stderr)
	if err != nil {
		return err
	}
	changed := strings.Contains(run.Stdout, "Successfully installed") || strings.Contains(run.Stdout, "Successfully uninstalled")
	if compare && a.state != "forcereinstall" {
		var after string
		after, err = freeze()
		changed = after != before
	}
	r.Changed = r.Changed || changed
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
	if a.version == "" {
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
	for _, spec := range specs {
		arguments = append(append(arguments, tool.Flag(a.editable && a.state != "absent", "-e")...), spec)
	}
	return append(arguments, tool.Flag(a.requirements != "", "-r", a.requirements)...), err
}

// command runs by default in the folder for temporary files, so that no module in
// the user's home is taken for pip's.
func (a *pip) command(argv []string) *abi.Exec {
	run := tool.Script(`cd -- "${1:-${TMPDIR:-/tmp}}" || exit; [ -z "$2" ] || umask "$2"; shift 2; exec "$@"`, append([]string{a.chdir, a.umask}, argv...)...)
	run.Env = tool.Flag(a.breakSystem, "PIP_BREAK_SYSTEM_PACKAGES=1")
	return run
}

// program returns the command that is pip, after making its environment.
func (a *pip) program(h *sdk.Host, r *sdk.Result) ([]string, error) {
	if a.executable != "" {
		return []string{a.executable}, nil
	}
	variable, err := h.Variable("ansible_python_interpreter")
	python, _ := variable.(string)
	if strings.HasPrefix(python, "auto") {
		python = ""
	}
	if a.venv == "" || err != nil {
		return append(strings.Fields(cmp.Or(python, "python3")), "-m", "pip"), err
	}
	program := []string{a.venv + "/bin/pip"}
	exists := a.command([]string{"test", "-e", a.venv + "/bin/activate"})
	if err := h.Do(exists); err != nil || exists.Status == 0 {
		return program, err
	}
	create, err := sdk.Split(a.venvCommand)
	if err != nil {
		return nil, err
	}
	builtIn := slices.Contains(create, "venv") || strings.HasSuffix(a.venvCommand, "pyvenv")
	if builtIn && a.venvPython != "" {
		return nil, sdk.Errorf("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	python = cmp.Or(a.venvPython, python)
	create = slices.Concat(create, tool.Flag(a.sitePackages, "--system-site-packages"), tool.Flag(!builtIn && python != "", "-p"+python), []string{a.venv})
	if !h.Check {
		_, err = tool.Output(h, "cannot make the virtual environment", a.command(create))
	}
	r.Changed = err == nil
	return program, err
}
