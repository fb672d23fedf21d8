package bridge

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

//go:embed conversation.py
var conversationProgram string

// replyTime is how long a plugin may take over one request.
const replyTime = 5 * time.Minute

// A conversation is a Python process that holds plugins with state of their own, and so
// takes one request at a time. See conversation.py for what the two sides say.
type conversation struct {
	cmd      *exec.Cmd
	kill     context.CancelFunc
	requests *os.File
	pipe     *os.File // that replies come through
	replies  *bufio.Reader
	err      error // why it has ended, once it has
}

// A supplier gives what a plugin needs in the middle of a request.
type supplier func(need value.Dict) (any, error)

// converse starts program, with the project's plugins of a kind on Ansible's search path.
func (c *Catalog) converse(k kind, program string, stdout, stderr io.Writer) (*conversation, error) {
	core, err := c.pluginCore()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, inErr := os.Pipe()
	replies, theirReplies, outErr := os.Pipe()
	defer theirRequests.Close()
	defer theirReplies.Close()

	paths, err := pyjson.Encode(value.DictOf("kind", string(k), "folders", existing(c.folders(k)), "collections", existing(c.collectionFolders())), wire)
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, core.python, "-u", "-c", conversationProgram+program)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a run that is interrupted still has events to tell of
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.WaitDelay = stdout, stderr, []*os.File{theirRequests, theirReplies}, time.Second
	if err = errors.Join(inErr, outErr, err); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		requests.Close()
		replies.Close()
		return nil, fmt.Errorf("start Python: %w", err)
	}
	talk := &conversation{cmd: cmd, kill: kill, requests: requests, pipe: replies, replies: bufio.NewReader(replies)}
	talk.send(paths)
	return talk, nil
}

func existing(dirs []string) []any {
	return value.Strings(slices.DeleteFunc(dirs, func(dir string) bool { return !isDir(dir) }))
}

var wire = pyjson.Options{EnsureASCII: true}

// send fails only if the process has ended, and the next read says so.
func (t *conversation) send(line string) { _, _ = t.requests.WriteString(line + "\n") }

// ask sends a request and returns its value. If ctx ends first, so does the process.
func (t *conversation) ask(ctx context.Context, request value.Dict, supply supplier) (value.Dict, error) {
	if t.err != nil {
		return value.Dict{}, t.err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, replyTime, fmt.Errorf("a plugin has not answered for %v", replyTime))
	defer cancel()
	defer context.AfterFunc(ctx, t.kill)()
	for message := request; ; {
		line, err := pyjson.Encode(message, wire)
		if err != nil {
			return value.Dict{}, err
		}
		t.send(line)
		reply, err := t.receive()
		if err != nil {
			t.wait()
			if ctx.Err() != nil {
				t.err = context.Cause(ctx)
			}
			return value.Dict{}, t.err
		}
		if text, failed := reply.At("error").(string); failed {
			return value.Dict{}, errors.New(text)
		} else if !reply.Has("need") {
			return dictAt(reply, "value"), nil
		}
		if v, err := supply(reply); err != nil {
			message = value.DictOf("error", err.Error())
		} else {
			message = value.DictOf("value", v)
		}
	}
}

func (t *conversation) receive() (value.Dict, error) {
	line, err := t.replies.ReadBytes('\n')
	if err != nil {
		return value.Dict{}, err
	}
	reply, err := pyjson.Decode(line)
	return dictAt(reply), err
}

// wait has the process end, as it does when there are no more requests.
func (t *conversation) wait() {
	t.requests.Close()
	_ = t.cmd.Wait() // ProcessState says the same
	t.pipe.Close()
	t.err = fmt.Errorf("their process ended with %v", t.cmd.ProcessState)
}

// close lets the plugins' threads and exit handlers finish, for at most limit or until ctx
// ends. It reports whether they did.
func (t *conversation) close(ctx context.Context, limit time.Duration) bool {
	defer t.kill()
	if t.err != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	spare := context.AfterFunc(ctx, t.kill)
	t.wait()
	return spare()
}
