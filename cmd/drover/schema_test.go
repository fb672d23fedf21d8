package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/drover-run/drover/internal/testenv"
)

func TestSchema(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if output, err := drover(t, dir, "init").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(dir, "playbook.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var document any
		if err := toml.NewDecoder(bytes.NewReader(text)).Decode(&document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}

	for _, pattern := range []string{
		dir + "/site.toml", testenv.Path(t, "examples/*/site.toml"), testenv.Path(t, "examples/*/roles/*/tasks/*.toml"),
		testenv.Path(t, "examples/*/roles/*/handlers/*.toml"), testenv.Path(t, "testdata/native/*/site.toml"),
	} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err == nil {
				err = validate(text)
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	for text, valid := range map[string]bool{
		`play = [{hostz = "all"}]`:                                                    false,
		`play = {hosts = "all"}`:                                                      false,
		`play = [{tasks = [{copy.dets = "x"}]}]`:                                      false,
		`tasks = [{block = [{"ansible.builtin.file".stat = "x"}]}]`:                   false,
		`tasks = [{ping = {}, loop_control.lable = "x"}]`:                             false,
		`tasks = [{import_role.nmae = "x"}]`:                                          false,
		`tasks = [{file.state = "{{ wanted }}", with_items = []}]`:                    true,
		`tasks = [{shell.raw = "echo {{"}, {set_fact.anything = 1}]`:                  true,
		`tasks = [{"some.python.module".x = 1}]`:                                      true,
		`play = [{import_playbook = "x.toml"}, {roles = ["a", {role = "b", x = 1}]}]`: true,
	} {
		if err := validate([]byte(text)); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}
