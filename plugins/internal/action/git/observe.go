package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A checkout is what dest holds.
type checkout struct {
	exists, modified  bool
	head, url, gitDir string
	branch            string // unless HEAD is detached
}

func (g *git) observe() (checkout, refs, error) {
	marker := ".git"
	if g.bare {
		marker = "config"
	}
	look := g.exec(`cd ` + sdk.Quote(files.Operand(g.dest)) + ` 2>/dev/null && [ -e ` + marker + ` ] || exit 0
` + g.command("rev-parse", "--absolute-git-dir") + ` || exit
echo "$(` + g.command("rev-parse", "--quiet", "--verify", "HEAD") + `)"
echo "$(` + g.command("config", "remote."+g.remote+".url") + `)"
echo "$(` + g.command("symbolic-ref", "--quiet", "HEAD") + `)"`)
	if !g.bare {
		look.Script += "\n" + g.command("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--ignore-submodules="+g.ignoredInSubmodules())
	}
	var local checkout
	if g.dest != "" {
		out, err := g.outcome("", look)
		if err != nil {
			return local, nil, err
		}
		lines := append(strings.SplitN(out, "\n", 5), "", "", "", "")
		local = checkout{exists: out != "", gitDir: lines[0], head: lines[1], url: lines[2], branch: strings.TrimPrefix(lines[3], "refs/heads/"), modified: lines[4] != ""}
	}
	if local.exists && !g.update {
		return local, nil, nil
	}
	// HEAD never takes a checkout off its branch.
	stays := g.version == "HEAD" && local.head != "" && local.branch != "" && !g.bare
	if stays {
		g.version = local.branch
	}
	out, err := g.outcome("", g.exec(g.command("ls-remote", "--symref", "--", g.repo, "HEAD", g.version, g.version+"^{}")))
	remote := parseRefs(out)
	if err == nil && stays && remote["refs/heads/"+local.branch] == "" {
		err = sdk.Errorf("%s is on the branch %s, which the repository does not have", g.dest, local.branch).Fix("name a branch in version")
	}
	return local, remote, err
}

// A submodule that follows its branch is ahead of the recorded commit by design.
func (g *git) ignoredInSubmodules() string {
	if g.trackSubmodules && !g.force {
		return "all"
	}
	return "untracked"
}

// refs maps the repository's names to commits, and "ref: HEAD" to its default branch.
type refs map[string]string

func parseRefs(listing string) refs {
	all := refs{}
	for line := range strings.Lines(listing) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if pointsTo, ok := strings.CutPrefix(value, "ref: "); ok {
			value, name = pointsTo, "ref: "+name
		}
		all[name] = value
	}
	return all
}

type kind int

const (
	nothing kind = iota // the HEAD of an empty repository
	branch
	tag
	commit
)

// A target is what a version stands for in the repository.
type target struct {
	kind         kind
	name, commit string
	annotated    bool
}

func (all refs) resolve(version string) target {
	if version == "HEAD" {
		name, onBranch := strings.CutPrefix(all["ref: HEAD"], "refs/heads/")
		switch head := all["HEAD"]; {
		case head == "":
			return target{}
		case onBranch:
			return target{kind: branch, name: name, commit: head}
		default:
			return target{kind: commit, name: head, commit: head}
		}
	}
	if head, ok := all["refs/heads/"+version]; ok {
		return target{kind: branch, name: version, commit: head}
	}
	name := strings.TrimPrefix(version, "refs/tags/")
	if object, ok := all["refs/tags/"+name]; ok {
		peeled, annotated := all["refs/tags/"+name+"^{}"]
		return target{tag, name, cmp.Or(peeled, object), annotated}
	}
	return target{kind: commit, name: version, commit: cmp.Or(all[version], version)}
}

// revision names t in the checkout, once it has been fetched.
func (t target) revision(remote string, bare bool) string {
	switch {
	case t.kind == branch && bare:
		return "refs/heads/" + t.name
	case t.kind == branch:
		return "refs/remotes/" + remote + "/" + t.name
	case t.kind == tag:
		return "refs/tags/" + t.name
	}
	return t.name
}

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
	if g.keyFile != "" {
		options += " -i " + sdk.Quote(g.keyFile) + " -o IdentitiesOnly=yes"
	}
	prelude := "export LC_ALL=C GIT_TERMINAL_PROMPT=0\n"
	if options != "" {
		prelude += `export GIT_SSH_COMMAND="${GIT_SSH_COMMAND:-${GIT_SSH:-ssh}} "` + sdk.Quote(options+" -o BatchMode=yes") + "\n"
	}
	if g.umask != "" {
		prelude += "umask " + g.umask + "\n"
	}
	return &abi.Exec{Script: prelude + script, Env: g.login.environment()}
}

// run performs steps in the checkout, in one round trip and
// up to the first that fails. It returns what they printed.
func (g *git) run(failure string, steps ...string) (string, error) {
	if len(steps) == 0 {
		return "", nil
	}
	return g.outcome(failure, g.exec(g.enter()+strings.Join(steps, " && ")))
}

func (g *git) outcome(failure string, run *abi.Exec) (string, error) {
	if err := g.h.Do(run); err != nil || run.Status == 0 {
		return strings.TrimSpace(run.Stdout), err
	}
	g.r.Set("rc", run.Status)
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
