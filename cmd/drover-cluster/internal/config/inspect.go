package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/runtime"
)

// Check returns a nil File and the faults for which [Load] refuses it. Or else it returns the
// File, and the faults that would show only in use: in a job's settings, playbook and
// webhooks, and in the files of secrets. Each of those stops only what depends on it, so
// Load, which runs for every order, does not look for them.
func Check(path string) (*File, []error) {
	f, err := Load(path)
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		return nil, several.Unwrap()
	} else if err != nil {
		return nil, []error{err}
	}
	c := checker{File: f}
	for name, credential := range sorted(f.Credentials) {
		for key, path := range sorted(credential.files()) {
			c.secretFile("credentials."+name+"."+key, *path)
		}
	}
	for name, job := range sorted(f.Jobs) {
		key := "jobs." + name
		c.runnable(key, job)
		for _, n := range job.Notify {
			if _, err := n.Webhook(); err != nil {
				c.faults = append(c.faults, err)
			}
		}
	}
	return f, c.faults
}

func (c *checker) secretFile(key, path string) {
	if _, err := readSecret(path); err != nil && !errors.Is(err, errPipe) { // a launch may read one
		c.fault(key, "%w", err).Fix("let the worker's user read it, and put the secret in it")
	}
}

// errPipe is the error of a file that might hang its reader, or give its text only once.
var errPipe = errors.New("its file is not a regular one")

// readSecret does not quote the path in its errors, since that may be a secret which
// was put in place of its file's name.
func readSecret(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return "", errPipe
	}
	text, err := readText(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", errors.New("its file cannot be read: " + failure.Err.Error())
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("its file is empty")
	}
	return text, nil
}

func (c *checker) runnable(key string, job *Job) {
	for name, v := range sorted(job.Settings) {
		r := runtime.Request{Settings: map[string][]string{name: {string(v)}}, NoJournal: true}
		if err := r.CheckSettings(); err != nil {
			c.report(key+".settings", err)
		}
	}
	if job.Folder == "" { // only a launch fetches from git
		return
	}
	if info, err := os.Stat(filepath.Join(job.Folder, job.Playbook)); err != nil || info.IsDir() {
		c.fault(key+".playbook", "the worker sees no file %s in %s", job.Playbook, job.Folder).Fix("give its path from the project's top")
	}
	for _, source := range c.Inventories[job.Inventory].Sources {
		if filepath.IsAbs(source) || strings.Contains(source, ",") { // not in the project, or a list of hosts
			continue
		}
		if _, err := os.Stat(filepath.Join(job.Folder, source)); err != nil {
			c.fault(key+".inventory", "the worker sees no %s in %s", source, job.Folder).Fix("give the inventory's sources from the project's top")
		}
	}
}
