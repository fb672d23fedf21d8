// Package git holds the action that keeps a checkout at a version, through the
// target's git.
package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[git]("ansible.builtin.git")}

type git struct {
	repo, dest, version, remote, refspec, reference string
	gitDir, archive, prefix                         string
	program, keyFile, sshOptions, umask             string
	depth                                           int
	clone, update, force, bare, singleBranch        bool
	recursive, trackSubmodules, verify              bool
	anyHostKey, newHostKey                          bool
	signers                                         []string
	login                                           login

	h *sdk.Host
	r *sdk.Result
}

func (g *git) Declare(s *sdk.Spec) {
	s.Doc("Clones a git repository, or brings a checkout to a version.")
	s.CheckMode()
	s.String(&g.repo, "repo", "The repository's address. A user and password in it stay out of process lists, but are kept in the checkout's configuration.").Required().Aliases("name")
	s.Path(&g.dest, "dest", "The checkout's directory. Only with clone off may it be left out.")
	s.String(&g.version, "version", "A branch, a tag or a commit. HEAD is the branch that the checkout is on, or else the repository's default.").Default("HEAD")
	s.String(&g.remote, "remote", "The name for the repository in the checkout.").Default("origin")
	s.String(&g.refspec, "refspec", "More to fetch, for a version that no branch or tag leads to.")
	s.String(&g.reference, "reference", "A repository on the target to borrow objects from.")
	s.Bool(&g.force, "force", "Discard changes to tracked files, and move tags that have moved. A branch is reset to the remote one even without it.")
	s.Int(&g.depth, "depth", "How many commits of history to fetch.")
	s.Bool(&g.clone, "clone", "Clone the repository if dest has none.").Default(true)
	s.Bool(&g.update, "update", "Fetch into a checkout that exists.").Default(true)
	s.Bool(&g.bare, "bare", "Keep a repository without a working tree.")
	s.Bool(&g.singleBranch, "single_branch", "Clone only the history that leads to version.")
	s.Bool(&g.recursive, "recursive", "Check out the submodules too.").Default(true)
	s.Bool(&g.trackSubmodules, "track_submodules", "Put each submodule at the tip of its branch, and not at the recorded commit.")
	s.Bool(&g.verify, "verify_commit", "Fail unless the version has a good GPG signature.")
	s.Strings(&g.signers, "gpg_allowlist", "For verify_commit, the fingerprints of the keys that count.").Aliases("gpg_whitelist")
	s.Path(&g.gitDir, "separate_git_dir", "Where to keep the repository, in place of dest/.git.")
	s.Path(&g.archive, "archive", "Also write the version as this .zip, .tar, .tar.gz or .tgz file.")
	s.String(&g.prefix, "archive_prefix", "What goes before each path in the archive.")
	s.Path(&g.program, "executable", "The git program.")
	s.Path(&g.keyFile, "key_file", "A private key on the target, for SSH.")
	s.String(&g.sshOptions, "ssh_opts", "More options for ssh.")
	s.Bool(&g.anyHostKey, "accept_hostkey", "Do not check the server's SSH key.")
	s.Bool(&g.newHostKey, "accept_newhostkey", "Accept the SSH key of a server that is not known yet.")
	s.Mode(&g.umask, "umask", "The umask for the files that git makes.")
	s.Exclusive("separate_git_dir", "bare")
	s.Exclusive("accept_hostkey", "accept_newhostkey")
	s.RequiredIf("archive_prefix", nil, "archive")
	s.Returns("before", "The commit that was checked out, or null.")
	s.Returns("after", "The commit that is now.")
	s.Returns("remote_url_changed", "Whether the checkout had another address for the repository.")
}

func (g *git) Run(h *sdk.Host, r *sdk.Result) error {
	g.h, g.r = h, r
	if err := g.prepare(); err != nil {
		return err
	}
	local, remote, err := g.observe()
	if err != nil {
		return err
	}
	if r.Set("before", nil); local.head != "" {
		r.Set("before", local.head)
	}
	if local.exists && g.gitDir != "" && local.gitDir != g.gitDir {
		if err := g.relocate(local); err != nil {
			return err
		}
	}
	want := remote.resolve(g.version)
	after := local.head
	switch {
	case local.exists && !g.update:
	case !local.exists && (h.Check || !g.clone):
		r.Changed = true
		r.Set("after", want.commit)
		return nil
	case !local.exists:
		after, err = g.cloneTo(want)
	default:
		after, err = g.updateTo(local, want)
	}
	if err != nil {
		return err
	}
	r.Set("after", after)
	if after != local.head {
		r.Changed = true
		g.showDiff(local.head, after)
	}
	return g.writeArchive()
}

func (g *git) prepare() (err error) {
	switch _, badUmask := strconv.ParseUint(cmp.Or(g.umask, "0"), 8, 9); {
	case g.dest == "" && g.clone:
		return sdk.Errorf("the destination directory must be specified unless clone=no")
	case badUmask != nil:
		return sdk.Errorf("umask must be an octal integer").Fix(`write it in quotes, as in "0022"`)
	case g.archive != "" && archiveFormat(g.archive) == "":
		return sdk.Errorf("Unable to get file extension from archive file name : %s", g.archive).Fix("end it with .zip, .tar, .tar.gz or .tgz")
	}
	for _, word := range []string{g.repo, g.version, g.remote, g.refspec} {
		if strings.HasPrefix(word, "-") {
			return sdk.Errorf("git would take %s for an option", word).Fix("check repo, version, remote and refspec")
		}
	}
	if g.repo, g.login = cutLogin(g.repo); strings.ContainsAny(g.login.address+g.login.user+g.login.password, "\r\n\x00") {
		return sdk.Errorf("the address of %s has a line break in it", g.repo).Fix("trim the variables that repo is made of")
	}
	if strings.HasPrefix(g.repo, "~") {
		g.repo, err = files.Expand(g.h, g.repo)
	}
	if strings.HasPrefix(g.repo, "/") {
		g.repo = "file://" + g.repo // or depth would be ignored
	}
	return err
}

func (g *git) cloneTo(want target) (after string, err error) {
	argv := []string{"clone", "--origin", g.remote}
	if g.bare {
		argv = []string{"clone", "--bare"}
	}
	named := want.kind != commit
	if g.depth > 0 && (named || g.refspec != "") {
		argv = append(argv, "--depth", strconv.Itoa(g.depth))
	} else if g.depth > 0 {
		g.r.Warn("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	}
	if g.singleBranch {
		argv = append(argv, "--single-branch")
	}
	if named && g.version != "HEAD" && (g.depth > 0 || g.singleBranch) {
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
	if _, err := g.outcome("", g.exec(g.command(append(argv, "--", g.repo, g.dest)...))); err != nil {
		return "", err
	}
	g.r.Changed = true
	defer func() { err = cmp.Or(err, g.storeLogin()) }()
	var steps []string
	if g.bare && g.remote != "origin" {
		steps = append(steps, g.command("remote", "add", g.remote, g.repo))
	}
	if g.refspec != "" {
		steps = append(steps, g.fetch(g.refspec))
	}
	if _, err := g.run("Failed to download remote objects and refs", steps...); err != nil {
		return "", err
	}
	return g.checkOut(want, true)
}

func (g *git) updateTo(local checkout, want target) (after string, err error) {
	moved := !sameAddress(local.url, cmp.Or(g.login.address, g.repo))
	g.r.Set("remote_url_changed", local.url != "" && moved)
	g.r.Changed = g.r.Changed || local.modified || moved
	switch {
	case local.modified && !g.force:
		g.r.Changed = false
		return "", sdk.Errorf("Local modifications exist in the destination: %s (force=no).", g.dest).Fix(`commit or stash them, or discard them with "force: true"`)
	case local.modified:
		g.r.Set("msg", "Local modifications exist in the destination: "+g.dest)
	}
	if g.h.Check {
		if want.kind == commit && strings.HasPrefix(local.head, want.commit) {
			return local.head, nil
		}
		return want.commit, nil
	}
	defer func() { err = cmp.Or(err, g.storeLogin()) }()
	var steps []string
	if local.modified {
		steps = append(steps, g.command("reset", "--hard", "HEAD"))
	}
	switch {
	case local.url == "":
		steps = append(steps, g.command("remote", "add", g.remote, g.repo))
	case !sameAddress(local.url, g.repo): // also for as long as a login must stay out of it
		steps = append(steps, g.command("remote", "set-url", g.remote, g.repo))
	}
	steps = append(steps, g.fetch(g.refspecs(want)...))
	if _, err := g.run("Failed to download remote objects and refs", steps...); err != nil {
		return "", err
	}
	return g.checkOut(want, false)
}

func sameAddress(a, b string) bool {
	plain := func(url string) string { return strings.TrimRight(strings.TrimPrefix(url, "file://"), "/") }
	return plain(a) == plain(b)
}

// refspecs says what an update fetches.
func (g *git) refspecs(want target) (specs []string) {
	branches := "refs/remotes/" + g.remote + "/"
	if g.bare {
		branches = "refs/heads/"
	}
	switch shallow := g.depth > 0; {
	case shallow && g.refspec != "":
	case shallow && want.kind == tag:
		specs = []string{"+refs/tags/" + want.name + ":refs/tags/" + want.name}
	case want.kind == branch && (shallow || g.singleBranch):
		specs = []string{"+refs/heads/" + want.name + ":" + branches + want.name}
	case g.bare:
		specs = []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	default:
		specs = []string{"+refs/heads/*:" + branches + "*", "refs/tags/*:refs/tags/*"}
	}
	if g.refspec != "" {
		specs = append(specs, g.refspec)
	}
	if g.depth > 0 && want.kind == commit && g.refspec == "" {
		specs = append(specs, "--depth=2147483647") // the commit may be anywhere in the history
	}
	return specs
}

func (g *git) fetch(refspecs ...string) string {
	argv := []string{"fetch"}
	if g.depth > 0 {
		argv = append(argv, "--depth="+strconv.Itoa(g.depth))
	}
	if g.force {
		argv = append(argv, "--force")
	}
	return g.command(slices.Concat(argv, []string{g.remote}, refspecs)...)
}

// checkOut puts the working tree at want, which has been fetched, and returns its commit.
func (g *git) checkOut(want target, fresh bool) (string, error) {
	revision := want.revision(g.remote, g.bare)
	if g.verify {
		if err := g.checkSignature(want, revision); err != nil {
			return "", err
		}
	}
	var steps []string
	switch {
	case g.bare:
	case want.kind == branch:
		steps = append(steps, g.command("checkout", "--force", "--no-track", "-B", want.name, revision, "--"),
			g.command("config", "branch."+want.name+".remote", g.remote), g.command("config", "branch."+want.name+".merge", "refs/heads/"+want.name))
	case want.kind != nothing:
		steps = append(steps, g.command("checkout", "--force", revision, "--"))
	}
	if _, err := g.run("Failed to checkout "+g.version, steps...); err != nil || want.kind == nothing {
		return "", err
	}
	if g.recursive && !g.bare {
		if err := g.updateSubmodules(fresh); err != nil {
			return "", err
		}
	}
	return g.run("", g.command("rev-parse", "HEAD"))
}

func (g *git) updateSubmodules(fresh bool) error {
	update := []string{"submodule", "update", "--quiet", "--init", "--recursive"}
	if g.trackSubmodules {
		update = append(update, "--remote")
	}
	if g.force {
		update = append(update, "--force")
	}
	status := g.command("submodule", "status", "--recursive")
	out, err := g.run("Failed to init/update submodules", "{ [ -e .gitmodules ] || exit 0; }",
		g.command("submodule", "sync", "--quiet", "--recursive"), "a=$("+status+" | cut -c 1-41)", g.command(update...),
		"b=$("+status+" | cut -c 1-41)", `{ [ "$a" = "$b" ] || echo changed; }`)
	if err == nil && !fresh && strings.HasSuffix(out, "changed") {
		g.r.Changed = true
		g.r.Set("submodules_changed", true)
	}
	return err
}

func (g *git) checkSignature(want target, revision string) error {
	verb := "verify-commit"
	if want.annotated {
		verb = "verify-tag"
	}
	out, err := g.run(`Failed to verify GPG signature of commit/tag "`+g.version+`"`, g.command(verb, "--raw", revision)+" 2>&1")
	if err != nil || len(g.signers) == 0 {
		return err
	}
	// The line's last field is the primary key's fingerprint.
	_, line, _ := strings.Cut(out, "[GNUPG:] VALIDSIG ")
	line, _, _ = strings.Cut(line, "\n")
	signer := line[strings.LastIndexByte(line, ' ')+1:]
	if signer == "" || !slices.ContainsFunc(g.signers, func(s string) bool { return strings.EqualFold(s, signer) }) {
		return sdk.Errorf(`The gpg_allowlist does not include the public key "%s" for this commit`, signer)
	}
	return nil
}

func (g *git) relocate(local checkout) error {
	if !g.h.Check {
		to := sdk.Quote(g.gitDir)
		_, err := g.run("Unable to move git dir", `{ [ ! -e `+to+` ] || { printf 'Separate-git-dir path %s already exists.' `+to+` >&2; false; }; }`,
			g.command("init", "--quiet", "--separate-git-dir="+g.gitDir))
		if err != nil {
			return err
		}
	}
	g.r.Changed = true
	g.r.Set("git_dir_before", local.gitDir)
	g.r.Set("git_dir_now", g.gitDir)
	return nil
}

func (g *git) showDiff(before, after string) {
	if !g.h.Diff {
		return
	}
	text := ">> Newly checked out " + after
	if before != "" {
		run := g.exec(g.enter() + g.command("diff", before, after, "--"))
		if text = ">> From " + before + " to " + after; g.h.Do(run) == nil && run.Status == 0 {
			text = run.Stdout
		}
	}
	g.r.Set("diff", abi.DictOf("prepared", text))
}

func archiveFormat(path string) string {
	for _, format := range []string{"zip", "tar", "tar.gz", "tgz"} {
		if strings.HasSuffix(path, "."+format) {
			return format
		}
	}
	return ""
}

func (g *git) writeArchive() error {
	if g.archive == "" {
		return nil
	}
	if g.h.Check {
		g.r.Changed = true
		return nil
	}
	return files.WithScratch(g.h, "", func(dir string) error {
		made, old := abi.Stat{Path: dir + "/archive", Checksum: "sha1"}, abi.Stat{Path: g.archive, Checksum: "sha1"}
		if _, err := g.run("Failed to perform archive operation",
			g.command("archive", "--format", archiveFormat(g.archive), "--prefix="+g.prefix, "--output", made.Path, "HEAD")); err != nil {
			return err
		}
		if err := g.h.Do(&made, &old); err != nil || made.Entry.Checksum == old.Entry.Checksum {
			return err
		}
		g.r.Changed = true
		return g.h.Do(&abi.Write{Path: g.archive, From: made.Path})
	})
}
