package install

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/command/install/galaxy"
)

// A repository is a scratch one, with a requirement's as its origin.
type repository struct {
	in  *installer
	dir string
	env []string
}

// checkOut puts the files of a commit, or else of the requirement's version, in dir.
func (in *installer) checkOut(r requirement, commit, dir string) (string, error) {
	ref := cmp.Or(commit, r.version, "HEAD")
	if strings.HasPrefix(ref, "-") || strings.ContainsAny(ref, ":*<>= ") {
		return "", problem.New("%q is not a branch, a tag or a commit", ref).Fix("name one; only Galaxy has ranges")
	}
	address, _, _ := strings.Cut(r.from, "#")
	if !strings.Contains(address, ":") {
		address = onDisk(address, in.dir)
	}
	repo := repository{in, dir + ".git", gitEnvironment(address)}
	if err := repo.run(nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	// Only the whole history has a commit by its short name, or from a server that hides it.
	if repo.run(nil, "fetch", "--quiet", "--depth=1", "--no-tags", "origin", ref) == nil {
		ref = "FETCH_HEAD"
	} else if err := repo.run(nil, "fetch", "--quiet", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return "", err
	}
	if r.kind == collection { // ansible-galaxy takes its whole checkout, and only a role's export
		info := filepath.Join(repo.dir, "info")
		if err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte("* -export-ignore -export-subst\n"), 0o600)); err != nil {
			return "", err
		}
	}

	archive, into := io.Pipe()
	defer archive.Close()
	go func() { into.CloseWithError(repo.run(into, "archive", "--format=tar", ref)) }()
	return unpack(archive, dir)
}

// gitEnvironment names the origin. A password in its address goes in a header, where no
// list of processes shows it.
func gitEnvironment(address string) []string {
	settings := [][2]string{{"core.autocrlf", "false"}, {"core.eol", "lf"}} // the same files on every machine
	if u, err := url.Parse(address); err == nil && u.User != nil && isWeb(address) {
		password, _ := u.User.Password()
		address = galaxy.Public(u)
		settings = append(settings, [2]string{
			"http." + address + ".extraHeader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)),
		})
	}
	env := append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh")
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range append(settings, [2]string{"remote.origin.url", address}) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, setting[1]))
		n++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(n))
}

func (repo repository) run(stdout io.Writer, args ...string) error {
	var said bytes.Buffer
	cmd := exec.CommandContext(repo.in.ctx, "git", append([]string{"--git-dir", repo.dir}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = repo.env, stdout, &said, time.Second
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return problem.New("it comes from git, which is not on PATH").Fix("install git 2.31 or later")
	case err != nil:
		return problem.New("git %s: %s", args[0], cmp.Or(strings.TrimSpace(said.String()), err.Error())).Fix("check the address and the version, and that git can log in without asking")
	}
	return nil
}
