package sshconn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

// Starting ssh to read its configuration costs more than a handshake. So files
// that only have Host blocks are read here, and ssh -G judges the others.

var errAskSSH = errors.New("the configuration needs ssh itself")

// A directive is one line of a configuration file.
type directive struct {
	name     string
	words    []string
	included [][]directive
}

const systemConfig = "/etc/ssh/ssh_config"

func (n *Network) configure(ctx context.Context, c *config, host, file string) error {
	files := []string{home("~/.ssh/config"), systemConfig}
	if file == "none" {
		files = nil
	} else if file != "" {
		files = []string{home(file)}
	}
	var final []directive
	for _, path := range files {
		directives, err := n.configs.get(path, func() ([]directive, error) { return readConfig(path, path == systemConfig, 0) })
		if errors.Is(err, errAskSSH) {
			return c.askSSH(ctx)
		}
		if err != nil && (file != "" || !errors.Is(err, fs.ErrNotExist)) {
			return problem.New("reading ssh's configuration: %w", err)
		}
		final = append(final, c.apply(directives, host)...)
	}
	c.apply(final, host)
	if c.yes("canonicalizehostname", false) {
		return c.askSSH(ctx)
	}
	return nil
}

// apply sets what holds for host, and returns what "Match final all" puts off.
func (o options) apply(directives []directive, host string) (final []directive) {
	active, deferred := true, false
	for _, d := range directives {
		switch {
		case d.name == "host":
			active, deferred = matches(d.words, host), false
		case d.name == "match":
			active, deferred = true, len(d.words) > 1
		case deferred:
			final = append(final, d)
		case active && d.name == "include":
			for _, file := range d.included {
				final = append(final, o.apply(file, host)...)
			}
		case active:
			o.setProxy(d.name, d.words)
		}
	}
	return final
}

func readConfig(path string, system bool, depth int) (directives []directive, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var d directive
		if d.name, d.words, err = parseLine(line); err != nil || depth > 16 {
			return nil, errAskSSH
		}
		if condition := strings.ToLower(strings.Join(d.words, " ")); d.name == "match" && condition != "all" && condition != "final all" {
			return nil, errAskSSH
		}
		if d.name == "include" {
			if d.included, err = readIncludes(d.words, system, depth); err != nil {
				return nil, err
			}
		}
		directives = append(directives, d)
	}
	return directives, nil
}

func readIncludes(patterns []string, system bool, depth int) (files [][]directive, err error) {
	folder := home("~/.ssh")
	if system {
		folder = filepath.Dir(systemConfig)
	}
	for _, pattern := range patterns {
		if pattern = home(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(folder, pattern)
		}
		paths, err := filepath.Glob(pattern)
		if err != nil || strings.ContainsAny(pattern, "%$") {
			return nil, errAskSSH
		}
		for _, path := range paths {
			if strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".") {
				continue
			}
			file, err := readConfig(path, system, depth+1)
			if err != nil {
				return nil, errAskSSH
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// askSSH replaces c's options with those that ssh would use.
func (c *config) askSSH(ctx context.Context) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, cmp.Or(c.Program, "ssh"), slices.Concat([]string{"-G"}, c.Args, []string{"--", c.Host})...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return problem.New("ssh -G could not read ssh's configuration: %w: %s", err, shell.Printable(stderr.String())).
			Fix("mend that file, or install OpenSSH's client")
	}
	c.options = options{}
	for line := range strings.Lines(string(out)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case name == "setenv":
			c.options[name] = append(c.options[name], value)
		case strings.HasSuffix(name, "knownhostsfile"):
			c.set(name, strings.Fields(value))
		case name != "serveraliveinterval" || value != "0":
			c.set(name, []string{value})
		}
	}
	return nil
}
