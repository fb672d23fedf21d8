package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A Credential names the files that hold secrets, so the workers' file holds none.
type Credential struct {
	User               string
	SSHKey             string `toml:"ssh_key"`
	PasswordFile       string `toml:"password_file"`
	BecomePasswordFile string `toml:"become_password_file"`
	VaultPasswordFile  string `toml:"vault_password_file"`

	GitKey          string `toml:"git_key"`
	GitUser         string `toml:"git_user"`
	GitPasswordFile string `toml:"git_password_file"`

	// Vars and Env have a file for each variable.
	Vars map[string]*string
	Env  map[string]*string
}

// files returns the credential's paths, by their keys.
func (c *Credential) files() map[string]*string {
	files := map[string]*string{
		"ssh_key": &c.SSHKey, "password_file": &c.PasswordFile, "become_password_file": &c.BecomePasswordFile,
		"vault_password_file": &c.VaultPasswordFile, "git_key": &c.GitKey, "git_password_file": &c.GitPasswordFile,
	}
	maps.DeleteFunc(files, func(_ string, path *string) bool { return *path == "" })
	for name, path := range c.Vars {
		files["vars."+name] = path
	}
	for name, path := range c.Env {
		files["env."+name] = path
	}
	return files
}

// settings returns those of drover's that the credential sets.
func (c *Credential) settings() map[string]string {
	settings := map[string]string{
		"remote_user": c.User, "private_key_file": c.SSHKey,
		"connection_password_file": c.PasswordFile, "become_password_file": c.BecomePasswordFile,
	}
	maps.DeleteFunc(settings, func(_, v string) bool { return v == "" })
	return settings
}

// gives names what no other credential of the same job may set.
func (c *Credential) gives() []string {
	names := slices.Collect(maps.Keys(c.settings()))
	for name := range c.files() {
		if strings.Contains(name, ".") || strings.HasPrefix(name, "git_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// A Kit is a job's settings and credentials, read and ready for use.
type Kit struct {
	Settings map[string]string
	Vars     map[string]string
	Env      []string

	GitKey, GitUser, GitPassword string

	Secrets []string // the content of every file
}

// Kit reads a job's credentials.
func (f *File) Kit(job *Job) (*Kit, error) {
	kit := &Kit{Settings: map[string]string{}, Vars: map[string]string{}}
	for name, v := range job.Settings {
		kit.Settings[name] = string(v)
	}
	for _, name := range job.Credentials {
		if err := kit.add(f.Credentials[name]); err != nil {
			return nil, problem.At(problem.Pos{File: f.path, Within: "credentials." + name}, "%w", err).Fix("let the worker read it, and put the secret in it")
		}
	}
	return kit, nil
}

func (k *Kit) add(c *Credential) error {
	maps.Copy(k.Settings, c.settings())
	k.GitKey, k.GitUser = cmp.Or(c.GitKey, k.GitKey), cmp.Or(c.GitUser, k.GitUser)
	if c.VaultPasswordFile != "" { // a job may have several
		k.Settings["vault_identity_list"] = strings.TrimPrefix(k.Settings["vault_identity_list"]+",default@"+c.VaultPasswordFile, ",")
	}
	for key, path := range sorted(c.files()) {
		text, err := readText(*path)
		if err != nil {
			return err
		}
		if text = strings.TrimSpace(text); text == "" {
			return problem.New("%s is empty", *path)
		}
		k.Secrets = append(k.Secrets, text)
		switch table, name, _ := strings.Cut(key, "."); table {
		case "vars":
			k.Vars[name] = text
		case "env":
			k.Env = append(k.Env, name+"="+text)
		case "git_password_file":
			k.GitPassword = text
		}
	}
	return nil
}
