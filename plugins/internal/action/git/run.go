package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// command returns the shell text that runs git.
func (g *git) command(args ...string) string {
	return sdk.Quote(slices.Concat([]string{cmp.Or(g.program, "git")}, g.login.options(), args)...)
}

func (g *git) enter() string { return "cd " + sdk.Quote(files.Operand(g.dest)) + " && " }

// exec runs script where git and its ssh will ask no questions.
func (g *git) exec(script string) *abi.Exec {
	options := g.sshOptions
	switch {
	case strings.Contains(options, "StrictHostKeyChecking"):
	case g.anyHostKey:
		options += " -o StrictHostKeyChecking=no"
	case g.newHostKey:
		options += " -o StrictHostKeyChecking=accept-new"
	}
	if g.h.Check && strings.Contains(options, "StrictHostKeyChecking") { // ssh adds a new key to the first of these
		options += " -o " + sdk.Quote("UserKnownHostsFile=/dev/null ~/.ssh/known_hosts ~/.ssh/known_hosts2")
	}
	if g.keyFile != "" {
		options += " -i " + sdk.Quote(g.keyFile) + " -o IdentitiesOnly=yes"
	}
	prelude := "export LC_ALL=C GIT_TERMINAL_PROMPT=0\n" +
		`export GIT_SSH_COMMAND="${GIT_SSH:-${GIT_SSH_COMMAND:-ssh}} $GIT_SSH_OPTS "` + sdk.Quote(options+" -o BatchMode=yes") + "\n"
	if g.umask != "" {
		prelude += "umask " + g.umask + "\n"
	}
	return &abi.Exec{Script: prelude + script, Env: g.login.environment()}
}

// run applies steps in the checkout, in one round trip and
// up to the first that fails. It returns what they printed.
func (g *git) run(failure string, steps ...string) (string, error) {
	if len(steps) == 0 {
		return "", nil
	}
	return g.apply(failure, g.exec(g.enter()+strings.Join(steps, " && ")))
}

// inspect is exec for a script that changes no checkout. It is more than a look, since
// git may run a repository's filters and fill its caches.
func (g *git) inspect(script string) *abi.Exec {
	run := g.exec(script)
	run.Scratch = true
	return run
}

func (g *git) apply(failure string, run *abi.Exec) (string, error) {
	return g.outcome(failure, run, g.h.Apply(nil, run))
}

// ask is apply for what check mode runs too.
func (g *git) ask(failure string, run *abi.Exec) (string, error) {
	return g.outcome(failure, run, g.h.Do(run))
}

func (g *git) outcome(failure string, run *abi.Exec, err error) (string, error) {
	if err != nil || run.Status == 0 {
		return strings.TrimSpace(run.Stdout), err
	}
	if failure != fetchFailure { // Ansible gives no status for that
		g.r.Set("rc", run.Status)
	}
	g.r.Set("stdout", run.Stdout)
	g.r.Set("stderr", run.Stderr)
	switch cause := strings.TrimSpace(cmp.Or(run.Stderr, run.Stdout)); {
	case run.Status == 127:
		return "", sdk.Errorf(`Failed to find required executable "%s"`, cmp.Or(g.program, "git")).Fix("install git on the target")
	case failure == "":
		return "", sdk.Errorf("%s", cause)
	default:
		return "", sdk.Errorf("%s: %s", failure, cause)
	}
}
