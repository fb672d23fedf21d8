package project

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

const maxPassword = 1 << 20

// ReadPassword reads a file, standard input for "-", or what a program prints.
func ReadPassword(ctx context.Context, path string, stderr io.Writer) (string, error) {
	from := io.Reader(os.Stdin)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", problem.New("cannot read a password: %w", err).Fix("name a file that holds it, or a program that prints it")
		}
		defer file.Close()
		from = file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			program := exec.CommandContext(ctx, path)
			program.Stdin, program.Stderr = os.Stdin, stderr
			printed, err := program.Output()
			if err != nil {
				return "", problem.New("the password program %s failed: %w", path, err).Fix("if it is a plain file, run chmod -x on it")
			}
			from = bytes.NewReader(printed)
		}
	}
	data, err := io.ReadAll(io.LimitReader(from, maxPassword+1))
	password := strings.TrimSpace(string(source.Clean(data)))
	switch {
	case err != nil:
		return "", problem.New("cannot read a password: %w", err)
	case password == "" || len(data) > maxPassword:
		return "", problem.New("%s gave no password, or more than 1 MiB", path).Fix("put the password on its first line")
	}
	return password, nil
}
