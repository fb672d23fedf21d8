package config

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A checker completes a File, and gathers its faults.
type checker struct {
	*File
	faults []error
}

func (c *checker) fault(key, format string, args ...any) *problem.Problem {
	p := problem.At(problem.Pos{File: c.path, Within: key}, format, args...)
	c.faults = append(c.faults, p)
	return p
}

// report notes a fault that has its own remedy.
func (c *checker) report(key string, err error) {
	c.faults = append(c.faults, problem.At(problem.Pos{File: c.path, Within: key}, "%w", err))
}

func (c *checker) check() {
	if c.HeartbeatTimeout < 2*time.Second {
		c.fault("heartbeat_timeout", "it is under 2 seconds").Fix(`give a time such as "1m"`)
	}
	if c.KeepFiles != 0 && c.KeepFiles < 24*time.Hour {
		c.fault("keep_files", "it is under a day").Fix(`give a time such as "720h", or "0s" to keep the files for ever`)
	}
	for name, credential := range sorted(c.Credentials) {
		c.credential("credentials."+name, credential)
	}
	for name, inventory := range sorted(c.Inventories) {
		c.inventory("inventories."+name, inventory)
	}
	for name, job := range sorted(c.Jobs) {
		if !order.Name.MatchString(name) {
			c.fault("jobs."+name, "this cannot be a job's name").Fix("use up to 64 letters, digits and _ . -")
		}
		c.project("jobs."+name, job)
		c.options("jobs."+name, job)
		for variable, v := range sorted(job.Variables) {
			c.variable("jobs."+name+".variables."+variable, variable, v)
		}
		c.job("jobs."+name, job)
		c.approval("jobs."+name, job)
		c.notices("jobs."+name, job)
	}
	for name, schedule := range sorted(c.Schedules) {
		c.schedule(name, schedule)
	}
	for name, role := range sorted(c.Roles) {
		c.role("roles."+name, role)
	}
	for name, user := range sorted(c.Users) {
		c.user(name, user)
	}
	c.workersKey()
}

// locate makes a path absolute, and reports whether it exists.
func (c *checker) locate(key string, path *string) bool {
	*path = c.absolute(*path)
	_, err := os.Stat(*path)
	if err != nil {
		// It may be a secret that was put in place of its file's name, so don't quote it.
		c.fault(key, "it names no file or folder that this worker can see").Fix("give a path, absolute or from this file's folder")
	}
	return err == nil
}

func (c *checker) credential(key string, credential *Credential) {
	for name, path := range sorted(credential.files()) {
		c.locate(key+"."+name, path)
	}
	// OpenSSH reads this one, and would say only "error in libcrypto".
	data, _ := os.ReadFile(credential.GitKey) // a job that needs it says so
	if text := string(data); strings.Contains(text, "BEGIN OPENSSH PRIVATE KEY") &&
		(!strings.HasPrefix(text, "-----") || strings.Contains(text, "\r") || !strings.HasSuffix(text, "\n")) {
		c.fault(key+".git_key", "ssh cannot read a key that has CRLF line ends, a BOM or other text before it, or no last line end").Fix("save it as ssh-keygen wrote it")
	}
}

func (c *checker) inventory(key string, inventory *Inventory) {
	if len(inventory.Sources) == 0 {
		c.fault(key, "it lacks sources").Fix("list its files, folders or programs")
	}
	for i := range inventory.Sources {
		if !inventory.InProject {
			c.locate(key+".sources", &inventory.Sources[i])
		}
	}
}

// Over HTTP even a user's name may be a token.
var secretInURL = regexp.MustCompile(`(?i)^(https?://[^/]*|\w+://[^/]*:[^/]*)@`)

func (c *checker) project(key string, job *Job) {
	switch {
	case (job.Folder == "") == (job.Git == ""):
		c.fault(key, "it needs one project").Fix("give either folder or git")
	case (job.Git == "") != (job.Ref == ""):
		c.fault(key, "git and ref go together").Fix("give a branch, tag or commit as ref, or use folder alone")
	case job.Folder != "":
		c.locate(key+".folder", &job.Folder)
	case secretInURL.MatchString(job.Git):
		c.fault(key+".git", "the URL holds credentials, which would show in lists of processes").Fix("give the job a credential with git_user and git_password_file")
	case strings.ContainsAny(job.Ref, ":*^~ "):
		c.fault(key+".ref", "%q is no branch, tag or commit", job.Ref).Fix("give a plain name, such as main")
	case !strings.Contains(job.Git, ":"): // to git, that is a path
		c.locate(key+".git", &job.Git)
	}
}

func (c *checker) job(key string, job *Job) {
	if !filepath.IsLocal(job.Playbook) {
		c.fault(key+".playbook", "it names no file inside the project").Fix("give its path from the project's top")
	}
	if job.Slices = cmp.Or(job.Slices, 1); job.Slices < 1 || job.Slices > order.MaxSlices {
		c.fault(key+".slices", "it is not from 1 to %d", order.MaxSlices).Fix("give a number in that range")
	}
	refer(c, key+".inventory", c.Inventories, job.Inventory)
	if !refer(c, key+".credentials", c.Credentials, job.Credentials...) {
		return
	}
	if _, ok := job.Settings["show_secrets"]; ok {
		c.fault(key+".settings", "show_secrets would put secrets in Temporal's history").Fix("remove it")
	}
	givers := map[string]string{}
	give := func(what, giver string) {
		if other, taken := givers[what]; taken {
			c.fault(key, "%s and %s both set %s", other, giver, what).Fix("leave it to one of them")
		}
		givers[what] = giver
	}
	for _, name := range job.Vars {
		give("vars."+name, "the caller")
	}
	for name := range sorted(job.Variables) {
		give("vars."+name, "the table variables")
	}
	if slices.Contains(job.Allow, order.Tags) { // they would replace the job's, and so run more than it may
		give(order.Tags, "the caller")
	}
	for name := range job.Settings {
		give(name, "settings")
	}
	for _, name := range job.Credentials {
		for _, what := range c.Credentials[name].gives() {
			give(what, "the credential "+name)
		}
	}
}

func (c *checker) role(key string, role *Role) {
	if role.May != mayCheck && role.May != mayRun {
		c.fault(key+".may", "%q is nothing that a role may do", role.May).Fix("give %q or %q", mayCheck, mayRun)
	}
	if len(role.Jobs) == 0 || len(role.Inventories) == 0 {
		c.fault(key, "it permits nothing").Fix(`list its jobs and its inventories, or ["*"] for all`)
	}
	named := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == every })
	}
	refer(c, key+".jobs", c.Jobs, named(role.Jobs)...)
	refer(c, key+".inventories", c.Inventories, named(role.Inventories)...)
}

func (c *checker) user(name string, user *User) {
	key := "users." + name
	refer(c, key+".roles", c.Roles, user.Roles...)
	texts := slices.Clone(user.Keys)
	for _, path := range user.KeyFiles {
		c.locate(key+".key_files", &path)
		text, err := readText(path)
		if err != nil && !os.IsNotExist(err) {
			c.fault(key+".key_files", "%w", err).Fix("name a file that the worker can read")
		}
		texts = append(texts, text)
	}
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		public, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if _, certified := public.(*ssh.Certificate); err != nil || certified || len(options) > 0 {
			c.fault(key, "one of its keys is not a plain public key").Fix("give the line of a .pub file; options and certificates are not supported")
			return
		}
		fingerprint := ssh.FingerprintSHA256(public)
		if other, taken := c.owners[fingerprint]; taken && other != name {
			c.fault(key, "%s has the key %s too", other, fingerprint).Fix("give each user their own")
		}
		c.owners[fingerprint], user.public = name, append(user.public, public)
	}
}

// refer reports whether a table has all of names.
func refer[T any](c *checker, key string, table map[string]*T, names ...string) bool {
	before := len(c.faults)
	for _, name := range names {
		if table[name] == nil {
			c.fault(key, "%q is not defined", name).Fix("define it, or name one of %q", slices.Sorted(maps.Keys(table)))
		}
	}
	return len(c.faults) == before
}

func sorted[T any](table map[string]T) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if !yield(name, table[name]) {
				return
			}
		}
	}
}
