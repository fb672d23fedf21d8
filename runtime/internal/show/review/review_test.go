package review

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/drover-run/drover/runtime/internal/record/plan"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestSample(t *testing.T) {
	for format, path := range map[string]string{"text": "testdata/sample.txt", "markdown": "testdata/sample.md"} {
		got := view(t, sample(), format)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("the %s is not that of %s (%v):\n%s", format, path, err, got)
		}
	}
}

// A reading is what a browser makes of a view.
type reading struct {
	text   string   // all that is shown
	own    string   // what is outside code
	quoted []string // each piece of code
	tags   []string
}

// read parses a page, or a comment as GitHub's dialect, with HTML let through.
func read(t *testing.T, r *plan.Review, format string) (seen reading) {
	t.Helper()
	source := view(t, r, format)
	if format == "markdown" {
		var page bytes.Buffer
		parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(rendering.WithUnsafe()))
		if err := parser.Convert([]byte(source), &page); err != nil {
			t.Fatal(err)
		}
		source = page.String()
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	var text, own strings.Builder
	var walk func(n *html.Node, inCode bool)
	walk = func(n *html.Node, inCode bool) {
		switch {
		case n.Type == html.TextNode && inCode:
			text.WriteString(n.Data)
			seen.quoted[len(seen.quoted)-1] += n.Data
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
			own.WriteString(n.Data)
		case n.Data == "head":
			return
		case !inCode:
			seen.tags = append(seen.tags, n.Data)
			if inCode = n.Data == "code" || n.Data == "pre"; inCode {
				seen.quoted = append(seen.quoted, "")
			}
		case n.Data != "span" && n.Data != "code":
			t.Errorf("the %s has <%s> inside code", format, n.Data)
		}
		for child := range n.ChildNodes() {
			walk(child, inCode)
		}
		if n.Type == html.ElementNode && n.Data != "code" && n.Data != "span" {
			text.WriteString(" ")
		}
	}
	walk(root, false)
	seen.text, seen.own = text.String(), own.String()
	return seen
}

func TestAllViewsSayTheSame(t *testing.T) {
	failed := sample()
	failed.Steps = append(failed.Steps, plan.Step{Task: "Gather", Place: "site.yml:1", Action: "setup", Kind: plan.Failed, Why: "no route", Hosts: failed.Hosts[7:9]})
	for _, r := range []*plan.Review{sample(), failed} {
		var document struct {
			Version int
			Summary string
			Totals  tally
			plan.Review
		}
		if err := json.Unmarshal([]byte(view(t, r, "json")), &document); err != nil {
			t.Fatal(err)
		}
		if document.Version != 1 || document.Totals != (tally{r.Totals(), 1}) || !reflect.DeepEqual(&document.Review, r) {
			t.Errorf("the JSON is not the review: %+v", document)
		}

		// Apart from the summary's place and what only lays them out, the others have the same words in the same order.
		layout := regexp.MustCompile(`(?m)^ +\| |^== | =+$|;|a diff of \d+ lines|\d+ steps? of \d+ tasks?|steps\s+$`)
		words := func(text string) []string {
			if !strings.Contains(text, document.Summary) {
				t.Errorf("a view lacks the summary %q", document.Summary)
			}
			return strings.Fields(layout.ReplaceAllString(strings.Replace(text, document.Summary, "", 1), " "))
		}
		want := words(view(t, r, "text"))
		for _, format := range []string{"markdown", "html"} {
			if got := words(read(t, r, format).text); !slices.Equal(got, want) {
				t.Errorf("the %s says\n%s\nand the text\n%s", format, got, want)
			}
		}
		said := strings.Join(want, " ")
		for _, s := range r.Steps {
			facts := []string{s.Play, s.Task, s.Place, s.Action, s.Item, s.Why, s.Args}
			for _, c := range s.Changes {
				facts = append(facts, c.Path, c.On, c.Before, c.After, c.Withheld, strings.Join(strings.Fields(c.Diff), " "))
			}
			for _, fact := range facts {
				if !strings.Contains(said, fact) {
					t.Errorf("only the JSON has %q", fact)
				}
			}
		}
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	const inert = "x"
	for text, want := range map[string]string{
		"\x1b[2J\x1b]0;title\a\u009b\x7f\x00":           `\u001b[2J\u001b]0;title\u0007\u009b\u007f\u0000`,
		"a\u202eb\u2066c\u200bd\u2028e\U000e0041\u3164": `a\u202eb\u2066c\u200bd\u2028e\udb40\udc41\u3164`,
		"a\rb\xff\tc":                      `a\rb\xff\tc`,
		"a\n\n== Totals ==\n### Totals\nb": `a\n\n== Totals ==\n### Totals\nb`,
		"```\n~~~\n````\n# @team":          "```\\n~~~\\n````\\n# @team",
		strings.Repeat("`", 17) + " @team": strings.Repeat("`", 17) + " @team",
		"`":                                "`", "`a` ``b`` ": "`a` ``b`` ", " a": " a", `a\`: `a\`, "%s %d": "%s %d", "größe 日本": "größe 日本",
		"</code></pre></details><script>alert(1)</script><img src=x><!--": "</code></pre></details><script>alert(1)</script><img src=x><!--",
		"[a](http://a.example) www.a.example @team #1 a@b.example &amp;":  "[a](http://a.example) www.a.example @team #1 a@b.example &amp;",
		"| a | b |\n| - | - |":         `| a | b |\n| - | - |`,
		"**a** _b_ ~~c~~ $d$ [^1] :x:": "**a** _b_ ~~c~~ $d$ [^1] :x:",
	} {
		r := everywhere(text)
		for _, format := range []string{"text", "json", "markdown", "html"} {
			got := view(t, r, format)
			if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != '\t' }) {
				t.Errorf("%q: the %s has a character that is not graphic", text, format)
			}
		}

		var back plan.Review
		if err := json.Unmarshal([]byte(view(t, r, "json")), &back); err != nil || back.Steps[0].Task != strings.ToValidUTF8(text, "\ufffd") {
			t.Errorf("%q: the JSON does not give it back: %v", text, err)
		}

		diffs := regexp.MustCompile(`(?m)^        \| .*\n`)
		lines := func(r *plan.Review) string { return diffs.ReplaceAllString(view(t, r, "text"), "") }
		if got := lines(r); got != strings.ReplaceAll(lines(everywhere("\u2603")), "\u2603", want) {
			t.Errorf("%q: the text has other lines:\n%s", text, got)
		}

		sizes := regexp.MustCompile(`a diff of \d+ lines`)
		for _, format := range []string{"markdown", "html"} {
			got, plain := read(t, r, format), read(t, everywhere(inert), format)
			if !slices.Equal(got.tags, plain.tags) || sizes.ReplaceAllString(got.own, "") != sizes.ReplaceAllString(plain.own, "") {
				t.Errorf("%q: in the %s, it got out of its quotes:\n%s", text, format, view(t, r, format))
				continue
			}
			for i, quoted := range got.quoted {
				if plain.quoted[i] == inert && strings.ReplaceAll(quoted, `\u0060`, "`") != want {
					t.Errorf("%q: the %s shows %q, want %q", text, format, quoted, want)
				}
			}
		}
	}
}

func TestAnEmptyPlanIsOneLine(t *testing.T) {
	r := &plan.Review{ID: "1", Hosts: hosts(1000)}
	for format, want := range map[string]string{"text": "No changes on 1,000 hosts.\n", "markdown": "**No changes on 1,000 hosts.**\n"} {
		if got := view(t, r, format); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
	if got := view(t, &plan.Review{}, "json"); strings.Contains(got, "null") || !strings.Contains(got, "no host matched") {
		t.Errorf("the JSON of a plan without hosts is %s", got)
	}
	if err := Write(new(bytes.Buffer), r, "yaml"); err == nil {
		t.Error("an unknown format is accepted")
	}
}

func TestHostsAreNamedBriefly(t *testing.T) {
	all := hosts(1000)
	var odd []string
	for i := 0; i < len(all); i += 2 {
		odd = append(odd, all[i])
	}
	for want, some := range map[string][]string{
		`all 1,000 hosts`:                        all,
		`web0001, web0002`:                       all[:2],
		`500 hosts \(web\[0001:0500\]\)`:         all[:500],
		`999 hosts \(all but web0001\)`:          all[1:],
		`500 hosts \(web0001, .* and 478 more\)`: odd,
	} {
		if got := newFleet(all).name(some).String(); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextIsColouredOnlyOnASheet(t *testing.T) {
	var out bytes.Buffer
	screen := output.NewScreen(&out, &out)
	screen.UseColour(true)
	if err := Write(screen.Sheet(), sample(), "text"); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "\x1b[0;32m        | +port = 80\x1b[0m\n") {
		t.Errorf("an added line is not green:\n%q", &out)
	}
	if got := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(out.String(), ""); got != view(t, sample(), "text") {
		t.Errorf("without its colours, it is\n%s", got)
	}
}

// different is the sample, with a file of so many lines that differs on each of n hosts.
func different(n, lines int) *plan.Review {
	r := sample()
	r.Hosts = hosts(n)
	for _, host := range r.Hosts {
		change := plan.Change{What: plan.Edit, Path: "/etc/motd", Diff: "@@ -0,0 +1 @@\n" + strings.Repeat("+Welcome to "+host+"\n", lines)}
		r.Steps = append(r.Steps, plan.Step{
			Task: "Greet", Place: "site.yml:70", Action: "template", Kind: plan.Certain, Outlook: plan.WillChange,
			Changes: []plan.Change{change}, Hosts: []string{host},
		})
	}
	return r
}

func TestACommentFitsItsLimit(t *testing.T) {
	manyTasks, longArguments := different(5000, 1), sample()
	for i := range manyTasks.Steps {
		manyTasks.Steps[i].Place = fmt.Sprint("site.yml:", i)
	}
	longArguments.Steps[0].Args = strings.Repeat("日", 70_000)
	for name, tc := range map[string]struct {
		review *plan.Review
		says   []string
		lacks  string
	}{
		"leaves out the longest diffs first": {different(40, 2000), []string{"+port = 8080", "certain on web0040", "(a diff of 2,001 lines is left out)"}, "Left out here"},
		"keeps the start of every task":      {different(2000, 5), []string{"+port = 8080", "+Welcome to web0010", "Left out here: 1,990 steps.", "app migrate"}, "is left out"},
		"counts the tasks that do not fit":   {manyTasks, []string{"Make the folders", "Left out here: 1 task."}, "+port"},
		"cuts a long text":                   {longArguments, []string{"(69,500 more characters left out)", "+table"}, "Left out here"},
	} {
		if size := len(view(t, tc.review, "markdown")); size > commentLimit {
			t.Errorf("%s: it has %d bytes", name, size)
		}
		got := strings.Join(strings.Fields(read(t, tc.review, "markdown").text), " ")
		totals := number(tc.review.Totals().Changes-1) + " certain changes 1 commands that will run"
		for _, want := range append(tc.says, "This is not the whole plan", totals) {
			if !strings.Contains(got, want) {
				t.Errorf("%s: it lacks %q", name, want)
			}
		}
		if strings.Contains(got, tc.lacks) {
			t.Errorf("%s: it has %q", name, tc.lacks)
		}
	}
}

// Allocations stand for time, which a busy machine would blur.
func TestCostIsLinear(t *testing.T) {
	for _, format := range []string{"text", "json", "markdown", "html"} {
		cost := func(r *plan.Review) float64 { return testing.AllocsPerRun(1, func() { view(t, r, format) }) }
		if few, many := cost(different(1000, 10)), cost(different(4000, 10)); many > 5*few {
			t.Errorf("%s: %.0f allocations for 1,000 diffs, and %.0f for 4,000", format, few, many)
		}
	}
}

func BenchmarkDifferentDiffs(b *testing.B) {
	for _, format := range []string{"text", "json", "markdown", "html"} {
		for _, n := range []int{1000, 10_000} {
			r := different(n, 10)
			b.Run(fmt.Sprint(format, "/", n), func(b *testing.B) {
				for b.Loop() {
					view(b, r, format)
				}
			})
		}
	}
}
