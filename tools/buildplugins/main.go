// Buildplugins rebuilds the modules in plugins/built whose sources have changed.
// Run it from the repository's root, by "make plugins". Arguments name the only modules
// to look at.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/sdk/abi"
)

// interpreter has no manifest: its plugins are those of a script.
const interpreter = "starlark"

var (
	modules = []string{"core", "extras", interpreter}
	// With these flags and one version of Go, a build is the same everywhere.
	buildFlags = []string{"-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid="}
)

func main() {
	chosen := modules
	if len(os.Args) > 1 {
		chosen = os.Args[1:]
	}
	for _, name := range chosen {
		if err := refresh(name); err != nil {
			fmt.Fprintf(os.Stderr, "buildplugins: %s: %v\n", name, err)
			os.Exit(1)
		}
	}
}

func refresh(name string) error {
	s, err := survey(".", name)
	if err != nil || s.fresh {
		return err
	}
	fmt.Println("building the plugin module", name)
	code, err := build(name)
	if err != nil {
		return err
	}
	base := filepath.Join("plugins", "built", name)
	if name != interpreter {
		manifest, err := describe(name, code, s.hash)
		if err != nil {
			return err
		}
		if err := os.WriteFile(base+".cbor", manifest, 0o666); err != nil {
			return err
		}
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	if err := os.WriteFile(base+".wasm.zst", encoder.EncodeAll(code, nil), 0o666); err != nil {
		return err
	}
	return os.WriteFile(base+".sha256", []byte(s.hash), 0o666)
}

func goCommand(root string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	return cmd.Output()
}

// sources are what a module is built from.
type sources struct {
	packages []string
	hash     string // of the files outside the standard library
	fresh    bool   // the built module has that hash
}

func survey(root, name string) (sources, error) {
	const format = `{{.ImportPath}}{{"\t"}}{{.Dir}}{{if not .Standard}}{{range .GoFiles}}{{"\t"}}{{.}}{{end}}{{range .EmbedFiles}}{{"\t"}}{{.}}{{end}}{{end}}`
	listing, err := goCommand(root, "list", "-deps", "-f", format, "./plugins/cmd/"+name)
	if err != nil {
		return sources{}, err
	}
	var s sources
	sum := sha256.New()
	fmt.Fprintln(sum, buildFlags)
	for _, line := range slices.Sorted(strings.Lines(string(listing))) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		s.packages = append(s.packages, fields[0])
		for _, file := range fields[2:] {
			content, err := os.ReadFile(filepath.Join(fields[1], file))
			if err != nil {
				return sources{}, err
			}
			fmt.Fprintf(sum, "%s/%s %d\n%s", fields[0], file, len(content), content)
		}
	}
	s.hash = fmt.Sprintf("%x", sum.Sum(nil))
	recorded, _ := os.ReadFile(filepath.Join(root, "plugins", "built", name+".sha256"))
	s.fresh = bytes.Equal(recorded, []byte(s.hash))
	return s, nil
}

func build(name string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "buildplugins")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, name+".wasm")
	if _, err := goCommand(".", slices.Concat([]string{"build", "-o", out}, buildFlags, []string{"./plugins/cmd/" + name})...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

// describe runs the module, which checks its declarations and leaves it in the
// cache where drover will look.
func describe(name string, code []byte, hash string) ([]byte, error) {
	module := hostfuncs.NewModule(hostfuncs.Options{
		Name: name, Builtin: true, Hash: hash,
		Code: func() ([]byte, error) { return code, nil },
		Log:  func(abi.Level, string, string) {},
	})
	defer module.Close()
	manifest, err := module.Manifest()
	if err != nil {
		return nil, err
	}
	return abi.Append(nil, 0, 0, &abi.Finish{Manifest: manifest})
}
