package sdk

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readC(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile("c/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// The order in which internal.h lists the C SDK's files holds, so they form no circle.
func TestACFileUsesOnlyThoseBeforeIt(t *testing.T) {
	list := regexp.MustCompile(`in this order:\n// (.*)\.`).FindStringSubmatch(readC(t, "internal.h"))[1]
	order := append([]string{"drover.h", "internal.h", "abi.h"}, strings.Split(strings.ReplaceAll(list, ",", ".c")+".c", " ")...)
	if all, _ := filepath.Glob("c/*"); len(all) != len(order) {
		t.Fatalf("internal.h lists %v, but there are %v", order, all)
	}
	definitions := regexp.MustCompile(`(?m)^\w[\w *]*\b(dr_\w+)(?:\([^;{]*\) \{|;| =)`)
	for i, name := range order {
		source := readC(t, name)
		for _, later := range order[i:] {
			if strings.Contains(source, `#include "`+later) {
				t.Errorf("%s includes %s", name, later)
			}
			for _, defined := range definitions.FindAllStringSubmatch(readC(t, later), -1) {
				uses := slices.Contains(regexp.MustCompile(`\w+`).FindAllString(source, -1), defined[1])
				if uses && later != name && strings.HasSuffix(name, ".c") && defined[1] != "dr_setup" {
					t.Errorf("%s uses %s, from %s", name, defined[1], later)
				}
			}
		}
	}
}
