package report

import (
	"fmt"
	"html"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

const markup = `</script><!--<img src=x onerror=document.body.remove()><b>bold</b>`

// thousandHosts is a run of two tasks in lockstep. Host 7 straggles at the first,
// and a host whose name is markup fails at the second.
func thousandHosts() Page {
	play := &journal.Play{Name: markup}
	began := time.Unix(1e9, 0)
	for i := range 1000 {
		first := journal.Task{Step: "1", Name: "Install", Place: "/project/site.yml:3", Host: fmt.Sprint("h", i), Start: began, Took: time.Second, Status: event.Changed}
		second := journal.Task{Step: "2", Name: markup, Host: first.Host, Start: began.Add(4 * time.Second), Took: time.Second}
		switch i {
		case 7:
			first.Took = 4 * time.Second
		case 9:
			first.Host, second.Host, second.Status = markup, markup, event.Failed
		}
		play.Tasks = append(play.Tasks, first, second)
	}
	return Page{
		Run:   &journal.Run{ID: "1", Header: journal.Header{Started: began, Dir: "/project"}, Plays: []*journal.Play{play}},
		Facts: [][]string{{"command", markup}},
		Describe: func(t journal.Task) (state, failure, diff string) {
			return t.Status.String(), map[event.Status]string{event.Failed: markup}[t.Status], map[event.Status]string{event.Changed: "+" + markup}[t.Status]
		},
	}
}

// browse opens a page in Chromium, and returns the document that its script made.
func browse(t *testing.T, p Page, fragment string, flags ...string) string {
	t.Helper()
	chromium, dir := testenv.Tool(t, "chromium", "apt-get install chromium"), t.TempDir()
	var page strings.Builder
	if err := p.Write(&page); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(dir+"/report.html", []byte(page.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+dir+"/profile", "--window-size=1200,1400", "--dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, append(flags, "file://"+dir+"/report.html#"+fragment)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	shown, _, _ := strings.Cut(string(dom), `<script type="application/json"`)
	return shown
}

func expect(t *testing.T, dom string, wanted map[string]bool) {
	t.Helper()
	for text, want := range wanted {
		if strings.Contains(dom, text) != want {
			t.Errorf("whether the page has %q is not %v", text, want)
		}
	}
}

func TestPage(t *testing.T) {
	t.Parallel()
	picture := filepath.Join(t.TempDir(), "page.png")
	expect(t, browse(t, thousandHosts(), "", "--screenshot="+picture), map[string]bool{
		"2000 results on 1000 hosts.": true, "barrier 2": true, "Stragglers (1)": true, "<td>h7</td>": true,
		"Failures (1)": true, "<pre>" + html.EscapeString(markup) + "</pre>": true,
		"changed on 1000 hosts": true, `<span class="added">+` + html.EscapeString(markup): true,
		">site.yml:3<": true, "<img": false, "<b>": false,
	})

	file, err := os.Open(picture)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	image, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	pixels := map[color.Color]int{}
	for y := range image.Bounds().Dy() {
		for x := range image.Bounds().Dx() {
			pixels[color.RGBAModel.Convert(image.At(x, y))]++
		}
	}
	// Each is far more than the legend has of that colour.
	for name, want := range map[string]struct {
		colour color.RGBA
		least  int
	}{
		"changed":   {color.RGBA{0xe8, 0xb3, 0x39, 0xff}, 100_000},
		"straggler": {color.RGBA{0x7c, 0x3a, 0xed, 0xff}, 1000},
		"barrier":   {color.RGBA{0x57, 0x60, 0x6a, 0xff}, 1000},
	} {
		if got := pixels[want.colour]; got < want.least {
			t.Errorf("the chart has %d pixels for %s, want %d or more", got, name, want.least)
		}
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	expect(t, browse(t, thousandHosts(), "host=H99&task=inst&state=changed&play=0&order=slow"), map[string]bool{
		"11 results on 11 hosts.": true, "Diffs (11)": true, "Failures": false, "Stragglers": false,
	})
}

func TestARunWithoutTasks(t *testing.T) {
	t.Parallel()
	p := thousandHosts()
	p.Run.Plays = nil
	expect(t, browse(t, p, "state=unheard-of"), map[string]bool{"0 results on 0 hosts.": true})
}
