// Abigen makes all that follows from the declarations in sdk/abi: their methods in
// Go, the messages of the Rust and C SDKs and of scripts, and the tables of sdk/ABI.md.
// Run it from anywhere in the module, or by "go generate ./sdk/abi".
//
// A struct that embeds Outcome is an operation: the fields above it are the request,
// and those below it the reply. Any other message needs a directive, and a struct or
// a string type that a message holds needs nothing.
//
//	//abi:operation effect=looks grant=read immediate
//	//abi:helper
//	//abi:command              from the guest, with no reply
//	//abi:host name=action     from the host
//
// Every word after the first is optional. An operation without an effect has the one
// that its own Effect method gives, or else is a change. Names on the wire are those
// of Go in snake case, unless the directive has name=, or a field a tag such as
// `abi:"other_name"`. The tag `abi:",bytes"` is for a string that need not be text.
//
// Doc comments go into every output, with the wire's names in place of Go's.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// manual is the one output that is also written by hand, outside its markers.
const manual = "sdk/ABI.md"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "abigen:", err)
		os.Exit(1)
	}
}

func run() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	files, err := generate(root)
	if err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(root, name)
		if old, _ := os.ReadFile(path); bytes.Equal(old, content) {
			continue // so that cargo has nothing to rebuild
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns each output by its path below root.
func generate(root string) (map[string][]byte, error) {
	d, err := read(filepath.Join(root, "sdk/abi"))
	if err != nil {
		return nil, err
	}
	page, err := os.ReadFile(filepath.Join(root, manual))
	if err != nil {
		return nil, err
	}
	methods, goErr := goMethods(d)
	script, scriptErr := scriptTables(d)
	fake, fakeErr := fakeHostTable(d)
	short, rustErr := rustShortForms(d)
	tables, manualErr := fillManual(d, string(page))
	return map[string][]byte{
		"sdk/abi/" + generatedGo:     methods,
		"sdk/sdktest/" + generatedGo: fake,
		"sdk/rust/src/abi.rs":        rustMessages(d),
		"sdk/rust/src/ops.rs":        short,
		"sdk/c/abi.h":                cMessages(d),
		scriptPackage + generatedGo:  script,
		manual:                       tables,
	}, errors.Join(goErr, fakeErr, scriptErr, rustErr, manualErr)
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("run it inside drover's source")
		}
	}
	return "", err
}
