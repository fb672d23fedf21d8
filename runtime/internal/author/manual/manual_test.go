package manual

import (
	"os"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/sdk/abi"
)

func TestReferenceIsCurrent(t *testing.T) {
	plugins, err := store.Open(store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer plugins.Close()
	page, err := os.ReadFile(testenv.Path(t, "docs/actions.md"))
	if err != nil || string(page) != Markdown(All(plugins, abi.Action)) {
		t.Errorf("docs/actions.md is stale (%v): run go generate ./runtime/internal/author/manual", err)
	}
}

func TestAStrangersAction(t *testing.T) {
	d := abi.Declaration{
		Kind: abi.Action, Name: "acme.tools.motd", Doc: "Sets the *message*. It \x1b[2J stays.",
		Args: []abi.Arg{
			{Name: "text", Aliases: []string{"say"}, Type: abi.TypeList, Elements: abi.TypeString, Required: true, Doc: "a|b."},
			{Name: "end", Type: abi.TypeString, Default: "\n", Choices: []any{"\n", "."}},
			{Name: "colour", Refused: "terminals differ"},
		},
		Rules:   []abi.Rule{{Kind: abi.Requires, If: "end", Is: ".", Args: []string{"text"}}},
		Returns: []abi.Return{{Name: "old", Doc: "The last one."}},
	}
	const want = "motd (acme.tools.motd)\n\nSets the *message*. It \uFFFD[2J stays.\n" + `
Arguments:
  text, say (list of str, required)
      a|b.
  end (str)
      Choices: "\n", .. Default: "\n".

When end is ., give text. It is skipped in check mode.

Refused:
  colour
      terminals differ

Returns:
  old
      The last one.
`
	if got := Text(d); got != want {
		t.Errorf("got:\n%s", got)
	}
	page := Markdown([]abi.Declaration{d})
	for _, line := range []string{`| [motd](#motd) | Sets the \*message\* |`, "| `text`, `say` | list of str, required | a\\|b. |", "| `colour` | terminals differ |"} {
		if !strings.Contains(page, line+"\n") {
			t.Errorf("no %s in:\n%s", line, page)
		}
	}
}
