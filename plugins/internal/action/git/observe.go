package git

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

// A checkout is what dest holds.
type checkout struct {
	exists, modified  bool
	misplaced         bool // gitDir is not separate_git_dir
	head, url, gitDir string
	branch            string // unless HEAD is detached
	remoteDefault     string // the repository's default branch, as the checkout has noted it
}

func (g *git) observe() (checkout, error) {
	if g.dest == "" {
		return checkout{}, nil
	}
	// Without these, git would look for a repository in the folders above.
	found := "{ [ -f .git ] || [ -f .git/config ]; }"
	if g.bare {
		found = "[ -f config ]"
	}
	look := g.inspect(`cd ` + sdk.Quote(files.Operand(g.dest)) + ` 2>/dev/null && ` + found + ` || exit 0
export GIT_CEILING_DIRECTORIES="${PWD%/*}"
dir=$(` + g.command("rev-parse", "--absolute-git-dir") + `) || exit
echo "$dir"
[ "$dir" -ef ` + sdk.Quote(g.gitDir) + ` ] && echo || echo elsewhere
echo "$(` + g.command("rev-parse", "--quiet", "--verify", "HEAD") + `)"
echo "$(` + g.command("config", "remote."+g.remote+".url") + `)"
` + g.command("symbolic-ref", "--quiet", "HEAD") + ` || echo "$(` + g.command("symbolic-ref", "--quiet", g.tracking("HEAD")) + `)"`)
	if !g.bare {
		look.Script += "\n" + g.command("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--ignore-submodules="+g.ignoredInSubmodules())
	}
	out, err := g.ask("", look)
	lines := append(strings.SplitN(out, "\n", 6), "", "", "", "", "")
	local := checkout{exists: out != "", gitDir: lines[0], misplaced: g.gitDir != "" && lines[1] != "", head: lines[2], url: lines[3], modified: lines[5] != ""}
	if name, ok := strings.CutPrefix(lines[4], "refs/heads/"); ok {
		local.branch = name
	} else {
		local.remoteDefault = strings.TrimPrefix(lines[4], g.tracking(""))
	}
	return local, err
}

// tracking returns the checkout's ref for one of the repository's branches.
func (g *git) tracking(branch string) string {
	if g.bare {
		return "refs/heads/" + branch
	}
	return "refs/remotes/" + g.remote + "/" + branch
}

// target asks the repository what version stands for.
func (g *git) target(local checkout) (target, error) {
	// HEAD never takes a checkout off its branch.
	version, stays := g.version, g.version == "HEAD" && local.head != "" && !g.bare && local.branch+local.remoteDefault != ""
	if stays {
		version = cmp.Or(local.branch, local.remoteDefault)
	}
	script := g.command("ls-remote", "--symref", "--", g.repo, "HEAD", version, version+"^{}")
	if local.exists { // its configuration may rewrite the address, or hold the login
		script = g.enter() + script
	}
	list := g.exec(script)
	list.Scratch = g.h.Check // otherwise ssh may store a host's key
	out, err := g.ask("", list)
	want := parseRefs(out).resolve(version)
	if err != nil || !stays || want.kind == branch {
		return want, err
	}
	last, err := g.ask("The repository has no branch "+version+", which "+g.dest+" is on", g.inspect(g.enter()+g.command("rev-parse", g.tracking(version), "--")))
	if err != nil {
		return want, sdk.Errorf("%w", err).Fix("name a branch in version")
	}
	g.r.Warn("The repository no longer has the branch %s, so %s stays at what was last fetched of it.", version, g.dest)
	return target{kind: branch, name: version, commit: strings.Fields(last)[0], gone: true}, nil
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
	gone         bool // a branch that the repository no longer has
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
		return target{kind: tag, name: name, commit: cmp.Or(peeled, object), annotated: annotated}
	}
	return target{kind: commit, name: version, commit: cmp.Or(all[version], version)}
}

// revision names t in the checkout, once it has been fetched.
func (g *git) revision(t target) string {
	switch t.kind {
	case branch:
		return g.tracking(t.name)
	case tag:
		return "refs/tags/" + t.name
	}
	return t.name
}
