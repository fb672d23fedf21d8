package connection

import (
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A container is reached through an engine's exec command.
type container struct {
	shell
	engine, engineArgs string
	name, user, dir    string
	privileged         bool
	env                abi.Dict
	timeout            float64
}

func (c *container) declareFor(s *sdk.Spec, engine string) {
	prefix := "ansible_" + engine + "_"
	s.Doc("Acts inside a running container, through " + engine + " exec.")
	s.String(&c.name, "host", "The container's name or ID.").From(prefix+"host", "ansible_host").Required()
	s.String(&c.user, "user", "Whom to be inside it.").From(prefix+"user", "ansible_user")
	s.String(&c.engine, "executable", "The engine's program.").From(prefix + "executable").Default(engine)
	s.String(&c.engineArgs, "extra_args", "Options that go before exec.").From(prefix + "extra_args")
	s.String(&c.dir, "working_dir", "Where commands start.").From(prefix + "working_dir")
	s.Bool(&c.privileged, "privileged", "Give commands extended privileges.").From(prefix + "privileged")
	s.Dict(&c.env, "extra_env", "Variables for every command. They show in the engine's arguments.").From(prefix + "extra_env")
	s.Float(&c.timeout, "timeout", "Seconds that starting a shell may take.").From(prefix+"timeout", "ansible_timeout")
	c.declare(s)
}

func (c *container) Connect(call *sdk.Call) (abi.Handle, error) {
	if strings.HasPrefix(c.name, "-") {
		return 0, sdk.Errorf("%s can't be a container's name", c.name).Fix("set ansible_host to its name or ID")
	}
	global, err := sdk.Split(c.engineArgs)
	if err != nil {
		return 0, err
	}
	exec := slices.Concat([]string{c.engine}, global, []string{"exec", "-i"})
	if c.user != "" {
		exec = append(exec, "-u", c.user)
	}
	if c.dir != "" {
		exec = append(exec, "-w", c.dir)
	}
	if c.privileged {
		exec = append(exec, "--privileged")
	}
	for _, pair := range c.env {
		name, named := pair.Key.(string)
		value, isText := pair.Value.(string)
		if !named || !isText {
			return 0, sdk.Errorf("extra_env may hold only text").Fix("put quotes around its numbers and booleans")
		}
		exec = append(exec, "-e", name+"="+value)
	}
	open := abi.OpenProcess{
		Argv: slices.Concat(exec, []string{c.name}), TerminalArgv: slices.Concat(exec, []string{"-t", c.name}),
		Shell: c.posix(), Timeout: time.Duration(c.timeout * float64(time.Second)),
	}
	if err := CheckTimes(open.Timeout); err != nil {
		return 0, err
	}
	err = call.Do(&open)
	return open.Session, err
}

type docker struct{ container }

func (c *docker) Declare(s *sdk.Spec) { c.declareFor(s, "docker") }

type podman struct{ container }

func (c *podman) Declare(s *sdk.Spec) { c.declareFor(s, "podman") }
