package inventory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/realansible"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/volatile"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// script reads the output of an inventory script.
func (l *loader) script(ctx context.Context, path string) error {
	root, err := l.output(exec.CommandContext(ctx, path, "--list"), path)
	if err != nil {
		return err
	}
	if err := (tree{l, true}).read(root); err != nil || root.Field("_meta").Field("hostvars") != nil {
		return err
	}
	asked := map[any]bool{}
	for _, g := range root.Fields {
		hosts := g.Node
		if g.Kind == source.Map {
			hosts = g.Field("hosts")
		}
		if hosts == nil {
			continue
		}
		for _, h := range entries(hosts) {
			if asked[h.Key] {
				continue
			}
			asked[h.Key] = true
			variables, err := l.output(exec.CommandContext(ctx, path, "--host", h.Name()), path)
			if err == nil {
				err = l.setHost(h.Name(), variables)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// throughAnsible has the real Ansible read the file of one of its inventory plugins.
func (l *loader) throughAnsible(ctx context.Context, plugin, path string, file *source.Node) error {
	program, ok := realansible.Find("ansible-inventory")
	if !ok {
		return problem.At(problem.Pos{File: path}, "the inventory plugin %s needs ansible-inventory, which is not on PATH, or a module that has it", plugin).
			Fix("install ansible-core and the plugin's collection, or use the output of: ansible-inventory -i %s --list --export", path)
	}
	sources := []string{path}
	cmd := exec.CommandContext(ctx, program, "--list", "--export")
	cmd.Env = append(os.Environ(), "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true")
	if len(l.options.Collections) > 0 {
		cmd.Env = append(cmd.Env, "ANSIBLE_COLLECTIONS_PATH="+strings.Join(l.options.Collections, ":"))
	}
	if strings.TrimPrefix(filepath.Ext("."+plugin), ".") == constructedName { // it regroups the hosts before it
		sources = slices.Concat(l.done, sources)
	} else { // group_vars and host_vars are read here, at their own levels
		cmd.Env = append(cmd.Env, "ANSIBLE_VARS_ENABLED=")
	}
	for _, name := range sources {
		cmd.Args = append(cmd.Args, "--inventory="+name)
	}
	for _, id := range l.options.VaultIDs {
		cmd.Args = append(cmd.Args, "--vault-id="+id)
	}
	if asks, _ := value.Bool(file.Field("use_extra_vars").Value()); (asks || l.options.ShareExtraVars) && l.options.ExtraVars != nil {
		dir, err := volatile.MkdirTemp(l.options.MemoryDir, "drover-vars-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		flags, err := l.extraVarsFlags(dir)
		if err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, flags...)
	}
	root, err := l.output(cmd, path)
	if err != nil {
		return err
	}
	return tree{l, true}.read(root)
}

// extraVarsFlags hands the extra variables over as files in dir, which keeps
// secrets out of the list of processes.
func (l *loader) extraVarsFlags(dir string) (flags []string, err error) {
	documents, err := l.options.ExtraVars()
	for n, document := range documents {
		path := filepath.Join(dir, strconv.Itoa(n))
		flags, err = append(flags, "--extra-vars=@"+path), errors.Join(err, os.WriteFile(path, document, 0o600))
	}
	return flags, err
}

// output runs a program on behalf of the source at path, and parses its JSON.
func (l *loader) output(cmd *exec.Cmd, path string) (*source.Node, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	pos, command := problem.Pos{File: path}, filepath.Base(cmd.Path)+" "+cmd.Args[1]
	out, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, problem.At(pos, "%s failed (%w): %s", command, err, bytes.TrimSpace(stderr.Bytes())).Fix("run it by hand to see why")
	} else if err != nil {
		return nil, problem.At(pos, "cannot run the inventory's program: %w", err).Fix("check that its #! line names a program that exists, and does not end in CRLF")
	}
	if l.options.Stderr != nil {
		io.Copy(l.options.Stderr, &stderr) //nolint:errcheck // a warning that cannot be shown changes nothing
	}
	if len(bytes.TrimSpace(out)) == 0 && cmd.Args[1] == "--host" {
		return nil, nil
	}
	root, err := l.reader.JSON(out, "the output of "+command)
	if err != nil {
		return nil, problem.At(pos, "%w", err).Fix("make it print one JSON object, and anything else to stderr")
	}
	return root, nil
}
