package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

func TestTheOutputsAreFresh(t *testing.T) {
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, name)); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./sdk/abi", name)
		}
	}
}

// Names on the wire follow those in Go, so a rename there would break every built module.
func TestTheReleasedFieldsRemain(t *testing.T) {
	d, err := read(filepath.Join(root, "sdk/abi"))
	if err != nil {
		t.Fatal(err)
	}
	have := map[string]bool{}
	for _, m := range d.decls {
		have[fmt.Sprint(m.name, " is ", m.wire)] = true
		have[fmt.Sprint(m.name, " effect ", m.effect)] = true
		for part, fields := range map[string][]field{"field": m.fields, "reply": m.reply} {
			for _, f := range fields {
				call, _ := d.goField(f)
				codec, _, _ := strings.Cut(strings.TrimPrefix(call, "f."), "(")
				have[fmt.Sprint(m.name, " ", part, " ", f.wire, " ", codec)] = true
			}
		}
	}
	released, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if !have[strings.TrimSpace(line)] {
			t.Errorf("no longer true: %s", line)
		}
	}
}

// withDeclaration generates from a copy of the SDK that has one more file.
func withDeclaration(t *testing.T, source string) (map[string][]byte, error) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "sdk"), os.DirFS(filepath.Join(root, "sdk"))); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "sdk/abi/new.go"), []byte("package abi\n"+source), 0o644); err != nil {
		t.Fatal(err)
	}
	return generate(dir)
}

func TestADeclarationIsAllThatANewMessageNeeds(t *testing.T) {
	files, err := withDeclaration(t, `
// MountNFS mounts Export, unlike [Stat].
type MountNFS struct {
	Export string // fails with [ErrNotFound] | if missing
	For    []Share
	Outcome
	Took time.Duration
}

type Share struct{ UID *int }`)
	if err != nil {
		t.Fatal(err)
	}
	for name, wants := range map[string][]string{
		"sdk/abi/messages.go": {`return "mount_nfs"`, "Structs(f, \"for\", &m.For)\n\tf.Reply()\n\tf.Duration(\"took\", &m.Took)", `f.OptionalInt("uid", &m.UID)`},
		"sdk/rust/src/abi.rs": {"r#for: Vec<Share>,", `operation! { "mount_nfs" MountNfs -> MountNfsReply }`, "to Share {"},
		"sdk/c/abi.h":         {`if (m.for_) dr_set(v, "for", m.for_);`, "dr_as_mount_nfs_reply"},
		manual:                {"`mount_nfs` mounts `export`, unlike [`stat`](#stat).", "| `export` | string | fails with `not_found` \\| if missing |"},
	} {
		for _, want := range wants {
			if !strings.Contains(string(files[name]), want) {
				t.Errorf("%s lacks %s", name, want)
			}
		}
	}
}

func TestFaultsHaveAPlace(t *testing.T) {
	for source, want := range map[string]string{
		"type A struct{ B chan int; Outcome }":                  "new.go:2:18: a message cannot hold a chan int",
		"type A struct{ B []bool; Outcome }":                    "new.go:2:16: Fields has no method for a []bool",
		"//abi:command\ntype A struct{ Outcome }":               "new.go:2:1: A must embed Outcome if, and only if",
		"//abi:operation effect=look\ntype A struct{ Outcome }": `new.go:2:1: a directive cannot have "effect=look"`,
		"func (*Stat) Fields(*Fields) {}":                       "new.go:2:1: Fields is generated",
	} {
		if _, err := withDeclaration(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
