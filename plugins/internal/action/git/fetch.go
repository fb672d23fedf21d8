package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

const fetchFailure = "Failed to download remote objects and refs"

// shallow reports whether depth can apply to want.
func (g *git) shallow(want target) bool {
	return g.depth > 0 && (want.kind != commit || g.refspec != "")
}

func (g *git) cloneArguments(want target) []string {
	argv := []string{"clone", "--origin", g.remote}
	if g.bare {
		argv = []string{"clone", "--bare"}
	}
	if g.shallow(want) {
		argv = append(argv, "--depth", strconv.Itoa(g.depth))
	}
	if g.singleBranch {
		argv = append(argv, "--single-branch")
	}
	if want.kind != commit && g.version != "HEAD" && (g.depth > 0 || g.singleBranch) {
		argv = append(argv, "--branch", want.name)
	}
	if g.reference != "" {
		argv = append(argv, "--reference", g.reference)
	}
	if g.gitDir != "" {
		argv = append(argv, "--separate-git-dir="+g.gitDir)
	}
	if g.verify && !g.bare {
		argv = append(argv, "--no-checkout") // until the signature has been checked
	}
	return append(argv, "--", g.repo, g.dest)
}

func (g *git) cloneTo(want target) (after string, err error) {
	if g.depth > 0 && !g.shallow(want) {
		g.r.Warn("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	}
	if _, err := g.apply("", g.exec(g.command(g.cloneArguments(want)...))); err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, g.storeLogin()) }()
	var steps []string
	if g.bare && g.remote != "origin" {
		steps = append(steps, g.command("remote", "add", g.remote, g.repo))
	}
	if g.refspec != "" {
		steps = append(steps, g.command(append(g.fetch(g.depth), g.refspec)...))
	}
	if _, err = g.run(fetchFailure, steps...); err == nil {
		err = g.checkSignature(want)
	}
	if err != nil && g.verify && !g.bare {
		// A later run would take a repository without its files for a finished checkout.
		_, left := g.run("Failed to remove the unverified clone", "rm -rf .git "+sdk.Quote(cmp.Or(g.gitDir, ".git")))
		err = cmp.Or(left, err)
	}
	if err != nil {
		return "", err
	}
	return g.checkOut(want, true)
}

func (g *git) updateTo(local checkout, want target) (after string, err error) {
	moved := !sameAddress(local.url, cmp.Or(g.login.address, g.repo))
	switch {
	case local.modified && !g.force:
		return "", sdk.Errorf("Local modifications exist in the destination: %s (force=no).", g.dest).Fix(`commit or stash them, or discard them with "force: true"`)
	case local.url == "":
		return "", sdk.Errorf("Failed to set a new url %s for %s: %s has no such remote", g.repo, g.remote, g.dest).Fix("name one that it has in remote")
	}
	g.r.Set("remote_url_changed", moved)
	g.r.Changed = g.r.Changed || local.modified || moved
	if g.h.Check { // without a fetch, only the repository can tell the commit
		if want.kind == commit && strings.HasPrefix(local.head, want.commit) {
			return local.head, nil
		}
		return want.commit, nil
	}
	defer func() { err = cmp.Or(err, g.storeLogin()) }()
	var steps []string
	if local.modified {
		g.r.Set("msg", "Local modifications exist in the destination: "+g.dest)
		steps = append(steps, g.command("reset", "--hard", "HEAD"))
	}
	if !sameAddress(local.url, g.repo) { // also for as long as a login must stay out of it
		steps = append(steps, g.command("remote", "set-url", g.remote, g.repo))
	}
	steps = append(steps, g.command(g.fetchArguments(want)...))
	if g.depth > 0 && !g.shallow(want) { // the commit may be older than what the checkout has
		steps = append(steps, "{ "+g.command("cat-file", "-e", want.name+"^{commit}")+" 2>/dev/null || "+
			g.command(append(g.fetch(1<<31-1), "+refs/heads/*:"+g.tracking("*"))...)+"; }")
	}
	if _, err := g.run(fetchFailure, steps...); err != nil {
		return "", err
	}
	if err := g.checkSignature(want); err != nil {
		return "", err
	}
	return g.checkOut(want, false)
}

func sameAddress(a, b string) bool {
	plain := func(url string) string { return strings.TrimRight(strings.TrimPrefix(url, "file://"), "/") }
	return plain(a) == plain(b)
}

// fetchArguments says what an update fetches.
func (g *git) fetchArguments(want target) []string {
	var asked, branchSpec []string
	if g.refspec != "" {
		asked = []string{g.refspec} // first, since FETCH_HEAD stands for the first
	}
	if want.kind == branch && !want.gone {
		branchSpec = []string{"+refs/heads/" + want.name + ":" + g.tracking(want.name)}
	}
	switch {
	case g.shallow(want) && want.kind == tag:
		return slices.Concat(g.fetch(g.depth), asked, []string{"+refs/tags/" + want.name + ":refs/tags/" + want.name})
	case g.shallow(want):
		return slices.Concat(g.fetch(g.depth), asked, branchSpec)
	case g.bare:
		return slices.Concat(g.fetch(0), asked, []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"})
	case asked != nil || branchSpec == nil:
		return slices.Concat(g.fetch(0), []string{"--tags"}, asked, branchSpec)
	}
	// What the checkout is set up to fetch, and the branch in case that leaves it out.
	return slices.Concat([]string{"-c", "remote." + g.remote + ".fetch=" + branchSpec[0]}, g.fetch(0), []string{"--tags"})
}

func (g *git) fetch(depth int) []string {
	argv := []string{"fetch"}
	if depth > 0 {
		argv = append(argv, "--depth="+strconv.Itoa(depth))
	}
	if g.force {
		argv = append(argv, "--force")
	}
	return append(argv, g.remote)
}
