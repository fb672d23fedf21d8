package transport

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pkg/sftp"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

const usePiped = "set ansible_ssh_transfer_method to smart, which needs only the shell"

// An sftpMover opens a subsystem for each file.
type sftpMover func(ctx context.Context, name string) (*shell.Stream, error)

func (m sftpMover) with(ctx context.Context, path string, flags int, use func(*sftp.File) error) error {
	stream, err := m(ctx, "sftp")
	if _, lost := errors.AsType[*UnreachableError](err); lost {
		return err
	} else if err != nil {
		return problem.New("%w", err).Fix(usePiped)
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, stream.Close)()
	client, err := sftp.NewClientPipe(stream.Stdout, stream.Stdin, sftp.UseConcurrentWrites(true))
	if err != nil {
		return problem.New("starting SFTP: %w", err).Fix(usePiped)
	}
	defer client.Close()
	file, err := client.OpenFile(path, flags)
	if err == nil {
		err = errors.Join(use(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (m sftpMover) put(ctx context.Context, path string, r io.Reader, _ int64) error {
	return m.with(ctx, path, os.O_WRONLY, func(file *sftp.File) error {
		_, err := file.ReadFromWithConcurrency(r, 0)
		return err
	})
}

func (m sftpMover) get(ctx context.Context, path string, w io.Writer) error {
	return m.with(ctx, path, os.O_RDONLY, func(file *sftp.File) error {
		_, err := file.WriteTo(w)
		return err
	})
}

// An scpMover speaks the old protocol of the target's scp: a header, the bytes
// and a NUL, with each answered by a NUL or by a line that complains.
type scpMover struct{ carrier carrier }

func (m scpMover) with(ctx context.Context, flag, path string, talk func(w io.Writer, r *bufio.Reader) error) error {
	// The login shell may be csh or fish, which quote these otherwise.
	if strings.ContainsAny(path, "\\!\n") {
		return problem.New("scp can't name the path %q", path).Fix(usePiped)
	}
	stream, err := m.carrier.start(ctx, launch{command: "scp " + flag + " " + shell.Quote(path), urgent: true})
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, stream.Close)()
	err = talk(stream.Stdin, bufio.NewReader(stream.Stdout))
	if errors.Is(err, io.EOF) {
		return problem.New("%s: scp ended early, or the target has none", path).Fix(usePiped)
	} else if said, ok := errors.AsType[scpComplaint](err); ok {
		return targetError(path, string(said))
	}
	return err
}

type scpComplaint string

func (c scpComplaint) Error() string { return string(c) }

// scpExpect reads a message that must start with the byte want.
func scpExpect(r *bufio.Reader, want byte) (string, error) {
	kind, err := r.ReadByte()
	if err != nil || kind == 0 && want == 0 {
		return "", err
	}
	line, err := r.ReadSlice('\n')
	if kind != want {
		return "", scpComplaint(line)
	}
	return string(line), err
}

func (m scpMover) put(ctx context.Context, path string, source io.Reader, size int64) error {
	return m.with(ctx, "-t", path, func(w io.Writer, r *bufio.Reader) error {
		header := strings.NewReader(fmt.Sprintf("C0600 %d file\n", size))
		for _, message := range []io.Reader{strings.NewReader(""), header, io.MultiReader(source, strings.NewReader("\x00"))} {
			if _, err := io.Copy(w, message); err != nil {
				return err
			}
			if _, err := scpExpect(r, 0); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m scpMover) get(ctx context.Context, path string, to io.Writer) error {
	return m.with(ctx, "-f", path, func(w io.Writer, r *bufio.Reader) error {
		_, sendErr := w.Write([]byte{0})
		header, err := scpExpect(r, 'C')
		if err = cmp.Or(err, sendErr); err != nil {
			return err
		}
		var mode, size int64
		if _, err := fmt.Sscanf(header, "%o %d", &mode, &size); err != nil {
			return shell.ErrGarbled
		}
		if _, err := w.Write([]byte{0}); err != nil {
			return err
		}
		if _, err := io.CopyN(to, r, size); err != nil {
			return err
		}
		_, err = scpExpect(r, 0)
		return err
	})
}
