package bridge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/transport"
)

// A script says why it ran nothing by one of these as its whole output.
var (
	errGone          = errors.New("the folder of modules has been removed from the target")
	errNoInterpreter = errors.New("the interpreter is missing")
)

func orGiveUp(condition string, why error) string {
	return condition + " || { printf %s " + sdk.Quote(why.Error()) + "; exit 1; }\n"
}

type output struct {
	stdout, stderr boundedText
	status         int
}

// needFolder begins a script that is to run only if dir is still the user's own.
// After a reboot it may be gone, and anyone may have made another of its name.
func needFolder(dir string) string {
	return orGiveUp(fmt.Sprintf("[ ! -h %s ] && [ -O %[1]s ] && [ -f %[1]s/mark ]", sdk.Quote(dir)), errGone)
}

// execute runs a script, and collects what it prints.
func execute(ctx context.Context, target hostfuncs.Target, op *transport.Exec) (*output, error) {
	out := &output{}
	op.Stdout, op.Stderr = &out.stdout, &out.stderr
	if err := target.Do(ctx, op); err != nil {
		return out, err
	}
	out.status = op.Status
	for _, err := range []error{errGone, errNoInterpreter} {
		if out.stdout.String() == err.Error() {
			return out, err
		}
	}
	return out, op.Err
}

// join quotes a command's words. A leading ~/ keeps its meaning.
func join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = sdk.Quote(word); strings.HasPrefix(word, "~/") {
			quoted[i] = "~/" + sdk.Quote(word[2:])
		}
	}
	return strings.Join(quoted, " ")
}

type content []byte

func (c content) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c)), nil }
func (c content) Size() int64                  { return int64(len(c)) }

// maxOutput is the most that a module may print on each of its outputs.
const maxOutput = 64 << 20

type boundedText struct{ text strings.Builder }

func (b *boundedText) String() string { return b.text.String() }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		return 0, problem.New("the module printed more than %d MiB", maxOutput>>20).Fix("ask it for less")
	}
	return b.text.Write(p)
}
