package bridge

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/transport"
)

// counting runs scripts on this machine, and counts what they are sent.
type counting struct {
	hostfuncs.Target
	hostfuncs.Variables
	commands int
	bytes    int64
}

func (c *counting) Fact(string) (any, bool) { return nil, false }

func (c *counting) Windows() bool { return false }

func (c *counting) Do(ctx context.Context, ops ...transport.Op) (err error) {
	op := ops[0].(*transport.Exec)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", op.Script)
	if c.commands++; op.Stdin != nil {
		c.bytes += op.Stdin.Size()
		cmd.Stdin, err = op.Stdin.Open()
	}
	cmd.Stdout, cmd.Stderr = op.Stdout, op.Stderr
	if cmd.Run() != nil {
		op.Status = cmd.ProcessState.ExitCode()
	}
	return err
}

func (c *counting) run(t *testing.T, shipper *Shipper, m *Module) value.Dict {
	call := Call{Module: m, Target: c}
	call.Variable = func(_ context.Context, name string) (any, error) {
		return map[string]any{"ansible_python_interpreter": m.catalog.Interpreter()}[name], nil
	}
	result, err := shipper.Run(t.Context(), call, hostfuncs.Task{Target: c, Variables: c})
	if err != nil || result.Has("failed") {
		t.Fatalf("%s: %v, %v", m.Name, result, err)
	}
	return result
}

func TestEachFileIsSentOnce(t *testing.T) {
	testenv.Tool(t, program, "micromamba install -c conda-forge ansible-core")
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	catalog, target := NewCatalog(&config.Settings{}), &counting{}
	var shipper Shipper
	run := func(name string) (commands int, bytes int64) {
		m, _, err := catalog.Module(name)
		if m == nil {
			t.Fatalf("%s was not found: %v", name, err)
		}
		*target = counting{}
		target.run(t, &shipper, m)
		return target.commands, target.bytes
	}

	_, first := run("ping")
	if commands, bytes := run("ping"); commands != 1 || bytes > 1000 {
		t.Errorf("a module's second run took %d commands and %d bytes", commands, bytes)
	}
	if commands, bytes := run("ansible.builtin.tempfile"); commands != 1 || bytes > first/10 {
		t.Errorf("a second module took %d commands and %d bytes, after %d for the first", commands, bytes, first)
	}

	// A folder that is not the one made for the run is never used, nor removed.
	made, _ := filepath.Glob(tmp + "/drover-modules.*")
	if err := os.Rename(made[0], tmp+"/planted"); err != nil || os.Symlink("planted", made[0]) != nil {
		t.Fatal(err)
	}
	if _, bytes := run("ping"); bytes < first {
		t.Errorf("after the folder was replaced %d bytes were sent, want all %d", bytes, first)
	}
	shipper.Close(t.Context(), func(text string) { t.Error(text) })
	if left, _ := filepath.Glob(tmp + "/drover-modules.*"); len(left) != 1 || left[0] != made[0] {
		t.Errorf("left %v, want only %s", left, made[0])
	}
}

// Two projects stand for two roles, each with a module and a utility of the same names.
func TestFilesOfOneNameAreKeptApart(t *testing.T) {
	testenv.Tool(t, program, "micromamba install -c conda-forge ansible-core")
	t.Setenv("TMPDIR", t.TempDir())
	const module = "from ansible.module_utils.mine import NAME\nprint('{\"name\": \"%s\"}' % NAME)\n"
	target, modules := &counting{}, map[string]*Module{}
	for _, name := range []string{"a", "b"} {
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(dir+"/tell.py", []byte(module), 0o644), os.WriteFile(dir+"/mine.py", []byte("NAME = '"+name+"'"), 0o644)); err != nil {
			t.Fatal(err)
		}
		modules[name] = NewCatalog(&config.Settings{ModuleUtilsPath: []string{dir}}).ModuleAt("ansible.legacy.tell", dir+"/tell.py", "")
	}
	var shipper Shipper
	defer shipper.Close(t.Context(), func(text string) { t.Error(text) })
	for _, name := range []string{"a", "b", "a", "b"} {
		if result := target.run(t, &shipper, modules[name]); result.At("name") != name {
			t.Errorf("the module of %s gave %v", name, result)
		}
	}
}
