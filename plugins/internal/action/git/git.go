// Package git holds the action that keeps a checkout at a version, through the
// target's git.
package git

import (
	"cmp"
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
	local, err := g.observe()
	if err != nil {
		return err
	}
	if r.Set("before", nil); local.head != "" {
		r.Set("before", local.head)
	}
	if local.exists && local.misplaced {
		if err := g.relocate(local); err != nil {
			return err
		}
	}
	if local.exists && !g.update {
		r.Set("after", local.head)
		return g.writeArchive(g.version)
	}
	want, err := g.target(local)
	if err != nil {
		return err
	}
	after := want.commit
	switch {
	case local.exists:
		after, err = g.updateTo(local, want)
	case g.clone && !h.Check:
		after, err = g.cloneTo(want)
	}
	if err != nil {
		r.Changed = false
		return err
	}
	r.Set("after", after)
	if after != local.head || !local.exists {
		r.Changed = true
		g.showDiff(local.head, after)
	}
	switch {
	case h.Check && r.Changed, !local.exists && !g.clone:
		return nil
	case g.bare:
		return g.writeArchive(g.version)
	}
	return g.writeArchive("HEAD")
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
	for _, word := range []*string{&g.repo, &g.version, &g.remote, &g.refspec, &g.reference} {
		if *word, err = files.Expand(g.h, *word); err != nil {
			return err
		}
		if strings.HasPrefix(*word, "-") {
			return sdk.Errorf("git would take %s for an option", *word).Fix("check repo, version, remote, refspec and reference")
		}
	}
	if g.repo, g.login = cutLogin(g.repo); strings.ContainsAny(g.login.address+g.login.user+g.login.password, "\r\n\x00") {
		return sdk.Errorf("the address of %s has a line break in it", g.repo).Fix("trim the variables that repo is made of")
	}
	if strings.HasPrefix(g.repo, "/") {
		g.repo = "file://" + g.repo // or depth would be ignored
	}
	if g.gitDir = strings.TrimRight(g.gitDir, "/"); g.gitDir != "" && !strings.HasPrefix(g.gitDir, "/") {
		here, err := g.ask("", &abi.Exec{Argv: []string{"pwd"}, ReadOnly: true}) // some steps run in dest
		g.gitDir = files.Join(here, g.gitDir)
		return err
	}
	return nil
}

func (g *git) relocate(local checkout) error {
	_, err := g.run("Unable to move git dir", "from="+sdk.Quote(local.gitDir)+" to="+sdk.Quote(g.gitDir),
		`{ [ ! -e "$to" ] || { printf 'Separate-git-dir path %s already exists.' "$to" >&2; false; }; }`,
		`mkdir -p "${to%/*}/"`, `mv "$from" "$to"`, `printf 'gitdir: %s' "$to" >.git`)
	if err != nil {
		return err
	}
	if g.r.Changed = true; !g.h.Check {
		g.r.Set("git_dir_before", local.gitDir)
		g.r.Set("git_dir_now", g.gitDir)
	}
	return nil
}

func (g *git) showDiff(before, after string) {
	if !g.h.Diff {
		return
	}
	text := ">> Newly checked out " + after
	if before != "" {
		run := g.inspect(g.enter() + g.command("diff", before, after, "--"))
		if text = ">> From " + before + " to " + after; g.h.Do(run) == nil && run.Status == 0 {
			text = cmp.Or(run.Stdout, ">> No visual differences between "+before+" and "+after)
		}
	}
	g.r.Set("diff", abi.DictOf("prepared", text))
}
