package checkout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
)

// Mirrors keeps what was fetched, so that only a first launch takes it all.
type Mirrors struct {
	Dir   string
	turns sync.Map // for each mirror, a channel that is full while it is in use
}

// Git is a project whose revisions are the commits of a ref.
type Git struct {
	URL, Ref       string
	Key            string // a file
	User, Password string
	Env            []string
	Mirrors        *Mirrors
}

const tip = "refs/drover/tip"

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Copy takes a pinned commit only if it is on the ref, so that a forged pin cannot
// run another branch.
func (g Git) Copy(ctx context.Context, dir, pinned string) (string, error) {
	if pinned != "" && !commitID.MatchString(pinned) {
		return "", fmt.Errorf("%.80q is not a commit", pinned)
	}
	mirror := filepath.Join(g.Mirrors.Dir, fmt.Sprintf("%x.git", sha256.Sum256([]byte(g.URL+" "+g.Ref))))
	stored, _ := g.Mirrors.turns.LoadOrStore(mirror, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	g.Env = slices.Concat(g.Env, g.login(), []string{"GIT_DIR=" + mirror})

	commit, err := g.find(ctx, pinned)
	if err != nil {
		return "", err
	}
	index := filepath.Join(mirror, "index")
	defer os.Remove(index)
	if _, err := g.git(ctx, "--work-tree="+dir, "read-tree", "-u", "--reset", commit); err != nil {
		return "", fmt.Errorf("cannot check out %s: %w", commit, err)
	}
	if modules, _ := os.ReadFile(filepath.Join(dir, ".gitmodules")); len(modules) > 0 {
		return "", problem.New("%s has submodules, which are not supported", g.URL).Fix("commit their files, or give the job a folder")
	}
	return commit, nil
}

// find returns the commit to use, and fetches unless the mirror has it.
func (g Git) find(ctx context.Context, pinned string) (string, error) {
	onRef := func() bool {
		_, err := g.git(ctx, "merge-base", "--is-ancestor", pinned, tip)
		return err == nil
	}
	if pinned != "" && onRef() {
		return pinned, nil
	}
	if _, err := g.git(ctx, "init", "--quiet", "--bare"); err != nil {
		return "", problem.New("cannot run git: %w", err).Fix("install it on every worker")
	}
	if _, err := g.git(ctx, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--", g.URL, "+"+g.Ref+":"+tip); err != nil {
		remedy := "check the job's git, ref and credentials"
		if strings.Contains(err.Error(), "Host key verification failed") {
			remedy = "put the server's key in ~/.ssh/known_hosts of the worker's user, on every worker"
		}
		return "", problem.New("cannot fetch %s of %s: %w", g.Ref, g.URL, err).Fix("%s", remedy)
	}
	switch {
	case pinned == "":
		return g.git(ctx, "rev-parse", "--verify", tip+"^{commit}")
	case !onRef():
		return "", problem.New("the pinned commit %s is not on %s of %s", pinned, g.Ref, g.URL).Fix("if the ref was rewritten, launch again")
	}
	return pinned, nil
}

// login returns the environment that hands git its credentials, so that they are
// in no list of arguments.
func (g Git) login() []string {
	env := []string{"GIT_TERMINAL_PROMPT=0"}
	if g.Key != "" {
		env = append(env, "DROVER_GIT_KEY="+g.Key, `GIT_SSH_COMMAND=ssh -o BatchMode=yes -o IdentitiesOnly=yes -i "$DROVER_GIT_KEY"`)
	}
	if g.Password != "" {
		env = append(env, "DROVER_GIT_USER="+g.User, "DROVER_GIT_PASSWORD="+g.Password, "GIT_CONFIG_COUNT=2",
			"GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=", // no other helper is to store it
			"GIT_CONFIG_KEY_1=credential.helper",
			`GIT_CONFIG_VALUE_1=!f() { printf 'username=%s\npassword=%s\n' "${DROVER_GIT_USER:-git}" "$DROVER_GIT_PASSWORD"; }; f`)
	}
	return env
}

func (g Git) git(ctx context.Context, args ...string) (string, error) {
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = g.Env, &said, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that ssh finds no terminal to ask at
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	out, err := cmd.Output()
	if err != nil && said.Len() > 0 {
		err = fmt.Errorf("%s", bytes.TrimSpace(said.Bytes()))
	}
	return strings.TrimSpace(string(out)), err
}
