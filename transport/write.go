package transport

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

const (
	// maxInline is the most content that travels inside a request. More is
	// streamed, at the price of two more round trips.
	maxInline = 256 << 10
	// maxInlineInput fits in a pipe, so printing it never waits for the command.
	maxInlineInput = 16 << 10
	// maxComplaint bounds what is kept of a validator's outputs.
	maxComplaint = 1 << 20
)

func (b *batch) addWrite(ctx context.Context, op *Write) error {
	const needs = shell.Write | shell.Change
	validator, err := b.validator(ctx, op)
	if err != nil {
		return err
	}
	dir, base := split(op.Path)
	path, name := word(op.Path), temporaryName()+op.extension(base)
	private := "$_da"
	if op.Attrs.Mode != nil {
		private = "1"
	}
	create := "_dtemp " + shell.Quote(dir+name) + " " + private
	if op.Unsafe {
		create = "{ " + create + " 2>/dev/null || { [ -w " + path + " ] && _dspool " + shell.Quote(name) + "; } || " + create + "; }"
	}
	text := "_da=; [ -e " + path + " ] && [ ! -L " + path + " ] && _da=1; " + create

	switch {
	case op.From != "":
		text += " && cat " + word(op.From) + ` 2>&1 >>"$_dt"`
	case op.Content == nil:
	case !uploads(op):
		data, err := slurp(op.Content)
		if err != nil {
			return b.refuse(ctx, op, err)
		}
		text += " && " + shell.Print(data) + ` >>"$_dt"`
	default:
		b.change(op, op.Path, needs, text)
		if err := b.upload(ctx, op, op.Path, op.Content); err != nil {
			return err
		}
		text = "true"
	}
	inherit := " && _dinherit " + path
	if op.Anew {
		inherit = " && _danew " + path + " " + shell.Quote(anchor(op.From))
	}
	text += inherit + ` "$_dt" && ` + attrsText(op.Attrs, true, `"$_dt"`)
	if len(op.Validate) > 0 {
		b.change(op, op.Path, needs, text)
		b.addValidation(op, validator)
		text = "true"
	}
	b.addCommit(op, text)
	return nil
}

// extension returns how the temporary name of a file called base is to end, as a
// validator may tell a file's format by that.
func (op *Write) extension(base string) string {
	const room = 200 // of the 255 bytes that a name may have
	base = strings.TrimLeft(base, ".")
	if i := strings.LastIndexByte(base, '.'); len(op.Validate) > 0 && i >= 0 && len(base)-i <= room {
		return base[i:]
	}
	return ""
}

// validator returns the words of op's Validate, for the shell.
func (b *batch) validator(ctx context.Context, op *Write) ([]string, error) {
	words, marks := slices.Clone(op.Validate), []string{"%s", `'"$_dt"'`}
	if op.Expand {
		marks = append(marks, "%%", "%")
		if err := b.expandWords(ctx, op, words, op.Env); err != nil {
			return nil, err
		}
	}
	for i, word := range words {
		words[i] = strings.NewReplacer(marks...).Replace(shell.Quote(word))
	}
	return words, nil
}

func (b *batch) addValidation(op *Write, words []string) {
	text := "(" + enter("", op.Env) + "_dcheck " + words[0] + "; exec $_dapart " + strings.Join(words, " ") + `); _da=$?; [ $_da = 0 ] || _dabandon; _dran $_da || return`
	b.add(shell.Exec, text, func(ctx context.Context) error {
		var stdout, stderr bytes.Buffer
		reply, err := b.sh.Output(ctx, &sink{w: &stdout, limit: maxComplaint}, &sink{w: &stderr, limit: maxComplaint})
		op.Stdout, op.Stderr = stdout.String(), stderr.String()
		if err != nil || reply.Status == 0 {
			return err
		}
		op.Err = fmt.Errorf("failed to validate: rc:%d error:%s", reply.Status, &stderr)
		if said, ok := reply.Notes["program"]; ok {
			op.Err = fmt.Errorf("failed to validate: %w", targetError(op.Validate[0], said))
		}
		return errStop
	})
}

// addCommit adds the step that ends text by putting $_dt in place.
func (b *batch) addCommit(op *Write, text string) {
	path, needs := word(op.Path), shell.Write|shell.Change
	commit := `_drename "$_dt" ` + path
	if op.Unsafe {
		commit = "{ " + commit + ` 2>/dev/null || { cat "$_dt" >` + path + " && " + attrsText(op.Attrs, true, path) + ` && rm -f "$_dt"; }; }`
	}
	if op.Backup {
		commit = fmt.Sprintf("_dbackup %s %d && %s", path, 1000+rand.IntN(999000), commit)
	}
	var patience time.Duration
	if op.If != nil {
		if op.From == "" {
			patience = b.dialer.stall // some other program may hold the lock
		}
		dir, _ := split(op.Path)
		commit = "_dcommit() { _dsame " + path + " " + shell.Quote(op.If.SHA1) + " && " + commit + "; } && _dlocked " + shell.Quote(dir) + " _dcommit"
		needs |= shell.Hash
	}
	b.add(needs, "{ "+text+" && "+commit+" && _dundo=; } 2>&1; _dend || return", func(ctx context.Context) error {
		reply, err := b.changed(ctx, op, op.Path, patience)
		if _, conflict := reply.Notes["conflict"]; conflict {
			op.Err = fmt.Errorf("%s: %w", op.Path, abi.ErrConflict)
		}
		if suffix, ok := reply.Notes["backup"]; ok {
			op.BackupPath = op.Path + suffix
		}
		return err
	})
}

// slurp reads small content.
func slurp(content Content) ([]byte, error) {
	r, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, content.Size()+bytes.MinRead))
	_, err = data.ReadFrom(&exactly{r, content.Size()})
	return data.Bytes(), err
}
