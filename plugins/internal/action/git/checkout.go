package git

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// checkOut puts the working tree at want, which has been fetched, and returns its commit.
func (g *git) checkOut(want target, fresh bool) (string, error) {
	var steps []string
	switch {
	case want.kind == nothing:
		return "", nil
	case g.bare:
	case want.kind == branch:
		steps = append(steps, g.switchBranch(want, fresh))
	default:
		// The first step keeps a version that names nothing from being taken for a path.
		steps = append(steps, "{ "+g.command("rev-parse", "--quiet", "--verify", g.revision(want))+" >/dev/null || { echo 'there is no such branch, tag or commit' >&2; false; }; }",
			g.command("checkout", "--force", g.revision(want), "--"))
	}
	if _, err := g.run("Failed to checkout "+g.version, steps...); err != nil {
		return "", err
	}
	if g.recursive && !g.bare {
		if err := g.updateSubmodules(); err != nil {
			return "", err
		}
	}
	return g.run("", g.command("rev-parse", "HEAD"))
}

// switchBranch returns the shell text that resets a branch to the repository's. One
// that exists keeps its upstream. A new one overwrites no untracked file.
func (g *git) switchBranch(want target, fresh bool) string {
	reset := []string{"checkout", "--force", "--no-track", "-B", want.name, g.revision(want), "--"}
	create := slices.Clone(reset)
	if !fresh {
		create = slices.Delete(create, 1, 2)
	}
	steps := []string{g.command(create...)}
	if fresh || g.depth == 0 {
		steps = append(steps, g.command("config", "branch."+want.name+".remote", g.remote), g.command("config", "branch."+want.name+".merge", "refs/heads/"+want.name))
	}
	return "if " + g.command("show-ref", "--quiet", "--verify", "refs/heads/"+want.name) + "; then " + g.command(reset...) + "; else " + strings.Join(steps, " && ") + "; fi"
}

// updateSubmodules leaves them alone, with any changes in them, while each is at its commit.
func (g *git) updateSubmodules() error {
	update := []string{"submodule", "update", "--quiet", "--init", "--recursive"}
	status := g.command("submodule", "status", "--recursive") + " | cut -c 1-41"
	steps := []string{"{ [ -e .gitmodules ] || exit 0; }", "a=$(" + status + ")"}
	if g.trackSubmodules {
		update = append(update, "--remote")
	} else {
		steps = append(steps, `case $a in *[-+U]*) ;; *) exit 0 ;; esac`)
	}
	if g.force {
		update = append(update, "--force")
	}
	out, err := g.run("Failed to init/update submodules", append(steps, g.command("submodule", "sync", "--quiet", "--recursive"), g.command(update...),
		"b=$("+status+")", `{ [ "$a" = "$b" ] || echo changed; }`)...)
	if err == nil && strings.HasSuffix(out, "changed") {
		g.r.Changed = true
		g.r.Set("submodules_changed", true)
	}
	return err
}

func (g *git) checkSignature(want target) error {
	if !g.verify {
		return nil
	}
	verb := "verify-commit"
	if want.annotated {
		verb = "verify-tag"
	}
	out, err := g.run(`Failed to verify GPG signature of commit/tag "`+g.version+`"`, g.command(verb, "--raw", g.revision(want))+" 2>&1")
	if err != nil || len(g.signers) == 0 {
		return err
	}
	if key, ok := allowedSigner(out, g.signers); !ok {
		g.r.Set("rc", 0)
		return sdk.Errorf(`The gpg_allowlist does not include the public key "%s" for this commit`, key)
	}
	return nil
}

// allowedSigner finds the key that signed in gpg's status lines. It is allowed if
// the list has it or its primary key.
func allowedSigner(status string, allowed []string) (key string, ok bool) {
	for line := range strings.Lines(status) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "[GNUPG:]" && fields[1] == "VALIDSIG" {
			key, primary := fields[2], fields[len(fields)-1]
			return key, slices.ContainsFunc(allowed, func(s string) bool { return strings.EqualFold(s, key) || strings.EqualFold(s, primary) })
		}
	}
	return "", false
}
