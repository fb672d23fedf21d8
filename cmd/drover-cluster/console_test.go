package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
)

const consoleJobs = `key = "workers_key"
heartbeat_timeout = "30s"
` + siteJob + `description = "Release <b>the</b> shop."
slices = 2
allow = ["diff", "tags"]
[jobs.site.variables]
replicas = { type = "integer", required = true, description = "How many to start." }
region = { choices = ["north", "south"], default = "north" }
parts = { type = "list", choices = ["api", "cache"], default = ["api"] }
drain = { type = "boolean" }
password = { secret = true, required = true }

[jobs.settings]
folder = "project"
playbook = "settings.yml"
inventory = "fleet"
slices = 2
approval = { of = "plan" }
variables.port = { default = 80 }

[jobs.waves]
folder = "project"
playbook = "waves.yml"
inventory = "fleet"

[schedules.yearly]
job = "settings"
plan = true
cron = "0 3 29 2 *"
time_zone = "Europe/Berlin"
`

const (
	consolePassword = "correct-horse-battery"
	// hostileText is a target's, and hostileShown is how a page must show it.
	hostileText  = "<img src=x onerror=alert(1)> \u202egpj.exe"
	hostileShown = `<img src=x onerror=alert(1)> \u202egpj.exe`
)

// A visit is a user at the console of a rig.
type visit struct {
	*browser
	rig     *rig
	address string
}

// TestConsole goes through every screen, in order, as one user would.
func TestConsole(t *testing.T) {
	t.Parallel()
	chromiumTool(t)
	r := newRig(t, startServer(t), consoleJobs, `
    - {name: Note the variables, shell: "echo {{ [replicas, region, parts, drain, password] | to_json | quote }} >> {{ dir }}/{{ inventory_hostname }}.got"}
    - {name: Wait, shell: "until [ -e {{ dir }}/go -o ! -d {{ dir }} ]; do sleep 0.2; done"}
    - {name: Check health, shell: "cat {{ dir }}/hostile; exit 3", when: inventory_hostname == 'h3'}`)
	testenv.NewKey(t, r.path("workers_key"))
	r.write("hostile", hostileText)
	r.write("project/settings.yml", `[{hosts: all, gather_facts: false, tasks: [
		{name: Write the settings, copy: {dest: "{{ dir }}/{{ inventory_hostname }}.conf", content: "port = {{ port }}\n"}}]}]`)
	r.write("project/waves.yml", `[{hosts: all, gather_facts: false, strategy: rolling, strategy_options: {waves: [1], approve: each},
		tasks: [shell: "touch {{ dir }}/{{ inventory_hostname }}.wave"]}]`)
	v := &visit{startBrowser(t), r, consoleOf(t, r.start("web"))}
	for _, step := range []func(){
		v.arrive, v.launchAndFollow, v.readLogs, v.relaunchAndCancel, v.approvePlan, v.answerStrategy, v.seeDrift, v.beRefused, v.pageHistory, v.manyHosts, v.loseTemporal,
	} {
		step()
	}
}

func (v *visit) goTo(route string) {
	v.Helper()
	eval[bool](v.browser, `location.hash == %[1]s || new Promise(done => { addEventListener("hashchange", () => done(true)); location.hash = %[1]s })`, "#"+route)
}

func (v *visit) launchID() string { return idIn(v.text("#when")) }

// post sends a form as the console's script would, and returns the status and where it leads.
func (v *visit) post(route string, form url.Values) string {
	origin, token, _ := strings.Cut(v.address, "/#token=")
	request, err := http.NewRequestWithContext(v.Context(), http.MethodPost, origin+"/pages"+route, strings.NewReader(form.Encode()))
	if err != nil {
		return err.Error()
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, " ", response.Header.Get("Location"))
}

func (v *visit) fields(form string) url.Values {
	v.Helper()
	fields, err := url.ParseQuery(eval[string](v.browser, `String(new URLSearchParams(new FormData(document.querySelector(%s))))`, form))
	check(v.T, err)
	return fields
}

func (v *visit) arrive() {
	origin, _, _ := strings.Cut(v.address, "#")
	v.open(origin)
	v.sees("main", "needs its token")
	v.screen("no-token")
	v.open(v.address)
	v.sees("main", "No worker answers", "drover-cluster worker")
	v.await(`location.href == %s`, origin+"#/jobs")
	v.screen("no-worker")
	v.rig.worker("a", "--capacity", "8")
	v.sees("main", "ops", "Release <b>the</b> shop.", "plan, approve, apply") // by itself
	v.screen("jobs")

	v.open(origin + "#token=FROMANOTHERSITE")
	v.sees("main", "needs its token")
	v.open(origin) // as a new tab would
	v.sees("h1", "Jobs")
}

func (v *visit) launchAndFollow() {
	v.press(`main a[href="#/jobs/site"]`, kb.Enter)
	v.sees("main", "How many to start.", "integer, required", "Tags", "Show diffs")
	if v.count("#skip_tags") > 0 {
		v.Error("the form has an option that the job does not allow")
	}
	// From the heading, the keyboard goes through the fields in order.
	v.do(chromedp.KeyEvent("\tmany\ts\t\t \tt\t" + consolePassword + kb.Enter))
	v.sees("form [role=alert]", "replicas is not of the type integer")
	v.screen("form")
	eval[bool](v.browser, `(data => (data.setData("text", "two\nlines"), document.activeElement.dispatchEvent(new ClipboardEvent("paste", {bubbles: true, clipboardData: data}))))(new DataTransfer)`)
	v.sees("form [role=alert]", "not pasted")
	v.press("#var0", "3")
	sent := v.fields("#launch")
	v.clickTimes("#launch button", 2)
	v.sees("#result", "running")
	id := v.launchID()
	var again sync.WaitGroup
	for range 3 {
		again.Go(func() {
			if got := v.post("/jobs/site", sent); got != "201 /#/launches/"+id {
				v.Errorf("the same form again gave %s", got)
			}
		})
	}
	again.Wait()

	v.sees("#host-h4", "changed: Note the variables") // before its slice has ended
	v.screen("running")
	v.click("#tab-slices")
	v.sees("#attempts", "1 of 2", "2 of 2", "running")
	v.screen("slices")
	v.click(`header a[href="#/workers"]`)
	v.sees("#worker-a", "4 of 8 hosts", "slice 2 of 2")
	v.screen("workers")
	v.goTo("/launches/" + id)
	v.press("#hosts input[type=search]", "half typ")
	v.rig.write("go", "")
	v.sees("#result", "failed")
	v.await(`document.activeElement.value == "half typ"`)
	v.sees("main", "1 failed", "3 changed", "Check health", "replicas = 3", "password = (secret)")
	v.screen("failed")
	if got, want := v.rig.read("h1.got"), `[3, "south", ["api", "cache"], true, "`+consolePassword+"\"]\n"; got != want {
		v.Errorf("h1 got %q, want %q", got, want)
	}
	v.hasNoSecret()
}

func (v *visit) hasNoSecret() {
	v.Helper()
	if strings.Contains(eval[string](v.browser, `location.href + document.documentElement.outerHTML`), consolePassword) {
		v.Errorf("%s has the secret", v.text("h1"))
	}
}

func (v *visit) readLogs() {
	v.click("#host-h3 a")
	v.sees("#log", "Check health", "[h3]", hostileShown)
	if text := v.text("#log"); strings.Contains(text, "[h1]") || v.count("main img") > 0 {
		v.Errorf("the logs of h3 are:\n%s", text)
	}
	v.press("#logs [name=host]", kb.Backspace+kb.Enter)
	v.sees("#log", "[h1]", "[h3]")
	v.hasNoSecret()
	v.screen("logs")
	v.press("#logs [name=q]", "ONERROR"+kb.Enter)
	v.sees("#log mark", "onerror")
	if n := v.count(".entry"); n != 1 {
		v.Errorf("the search found %d entries", n)
	}

	_, err := chromedp.CallBrowser(v.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: v.rig.dir})
	check(v.T, err)
	v.click("#report button")
	name := "drover-" + v.launchID() + ".html"
	eventually(v.T, "the report", func() bool { return strings.HasSuffix(v.rig.read(name), "</script>\n") })
	contains(v.T, v.rig.read(name), "drover report", "Check health")
}

func (v *visit) relaunchAndCancel() {
	check(v.T, os.Remove(v.rig.path("go")))
	v.click("#relaunch-failed")
	v.sees("main", "Relaunch site", "only on the hosts that did not succeed")
	v.hasNoSecret()
	v.screen("relaunch")
	v.click("#launch button")
	v.sees("#host-h3", "Note the variables")
	if got, want := v.rig.read("h3.got"), strings.Repeat(v.rig.read("h1.got"), 2); got != want || v.count("#grid li") != 1 {
		v.Errorf("h3 got %q, want %q, and no other host", got, want)
	}
	first := v.launchID()

	second := v.rig.detach("relaunch " + first)
	second = second[strings.LastIndex(second, "\n")+1:]
	v.goTo("/launches/" + second)
	v.sees("#notes", "It waits for "+first)
	v.screen("waiting")
	for _, id := range []string{second, first} {
		v.goTo("/launches/" + id)
		v.sees("#when", id)
		v.press("#cancel summary", kb.Enter+"\t ")
		v.screen("cancel")
		v.press("#cancel button", kb.Enter)
		v.sees("#result", "cancelled")
		v.sees("#notes", "Cancelled by ops")
	}
}

func (v *visit) approvePlan() {
	v.rig.write("h2.conf", hostileText+"\n")
	v.goTo("/jobs/settings")
	v.press("#var0", "8080"+kb.Enter)
	v.sees("#result", "needs approval")
	if v.count("[value=approve]") > 0 {
		v.Error("a page that does not show the plan can approve it")
	}
	v.screen("question")
	v.click(".question a")
	v.sees("#plan", "4\ncertain changes", "Write the settings", "+port = 8080", "-"+hostileShown)
	v.press("[name=note]", "looks right"+kb.Enter) // which must not answer
	v.screen("plan")
	v.press("#plan [name=host]", "h1"+kb.Enter)
	v.await(`!document.querySelector(".is-removed")`)
	if n := v.rig.count("*.conf"); n != 1 || v.text("#result") != "needs approval" {
		v.Fatalf("before the approval there are %d files, and the launch is %s", n, v.text("#result"))
	}
	v.press("[value=approve]", kb.Enter)
	v.sees("main", "succeeded", "Approved by ops", "looks right", "4 changed")
	v.screen("applied")

	v.goTo("/launches/" + v.rig.detach("launch settings") + "/plan")
	v.sees("#plan", "-port = 8080", "+port = 80")
	v.press("[value=reject]", kb.Enter)
	v.sees("main", "rejected", "Rejected by ops")
	if got := v.rig.read("h2.conf"); got != "port = 8080\n" {
		v.Errorf("h2.conf has %q", got)
	}
}

// answerStrategy sends the form of one question when another has taken its place.
func (v *visit) answerStrategy() {
	id := v.rig.detach("launch waves")
	v.goTo("/launches/" + id)
	v.sees(".question.open", "Slice 1 asks")
	stale := v.fields(".question form")
	v.press("[name=note]", "meant for the first")
	v.screen("strategy")
	// A click that is on its way lands on the second question, just as that appears.
	eval[bool](v.browser, `new MutationObserver((_, observer) => {
		const button = document.querySelector(".question + .question [value=approve]");
		if (button) observer.disconnect(), button.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
	}).observe(document.querySelector("#questions"), {childList: true}), true`)
	v.rig.run("approve "+id, 0)
	v.sees(".question + .question", "Nothing was sent")
	if fresh := v.fields(".question form"); fresh.Get("note") != "" || fresh.Get("question") == stale.Get("question") {
		v.Errorf("the form of the second question has %v", fresh)
	}
	stale.Set("answer", "approve")
	if got := v.post("/launches/"+id+"/answers", stale); !strings.HasPrefix(got, "4") {
		v.Errorf("an answer to the first question gave %s", got)
	}
	v.press("[value=reject]", kb.Enter)
	v.sees("#relaunch")
	v.click("#earlier-questions summary")
	v.sees("#questions", "Approved by ops", "Rejected by ops")
	if n := v.rig.count("*.wave"); n != 2 {
		v.Errorf("%d hosts were updated, after one approval", n)
	}
}

func (v *visit) seeDrift() {
	v.rig.write("h4.conf", "port = 1\n")
	v.goTo("/jobs/settings")
	v.press("#var0", "8080")
	v.click("[value=plan]")
	v.click("#launch button")
	v.sees("main", "drifted", "1 would change", "3 ok")
	v.click(`header a[href="#/schedules"]`)
	v.sees("#schedule-yearly", "0 3 29 2 *", "Europe/Berlin")
	v.await(`document.querySelectorAll("#drifts tbody tr").length == 1`)
	v.screen("schedules")
	v.click("#drifts a")
	v.sees("#plan", "On h4", "-port = 1")

	v.click(`header a[href="#/launches"]`)
	v.sees("#launches", "drifted", "rejected", "cancelled", "1 failed, 3 changed")
	v.await(`document.querySelectorAll("#launches tbody tr").length == 7`)
	v.screen("history")
}

func (v *visit) beRefused() {
	planned := eval[string](v.browser, `document.querySelector("#launches a").hash`)
	v.open(consoleOf(v.T, v.rig.start("web", "--key", "viewer")))
	v.click(`main a[href="#/jobs/site"]`)
	v.sees("#launch", "may only check and plan")
	v.await(`document.querySelector("[value=run]").disabled && document.querySelector("[value=check]").checked`)
	for _, tab := range []string{"/logs", "/plan"} {
		v.goTo(planned[1:] + tab)
		v.sees("section#"+tab[1:], "not permitted", "viewer")
	}
	v.screen("refused")
	waiting := v.rig.detach("launch waves")
	v.rig.awaitQuestion(waiting, 1)
	v.goTo("/launches/" + waiting)
	v.sees("#questions", "Your roles do not let you answer")
	v.await(`!document.querySelector("#cancel, [name=answer]")`)
	v.rig.run("cancel "+waiting, 0)
	v.rig.run("status --wait "+waiting, 99)
	stranger := v.rig.start("web", "--key", "stranger")
	v.open(consoleOf(v.T, stranger))
	v.sees("main", "not permitted", "no user has the key")
	v.goTo("/workers")
	v.sees("#worker-a")
	stranger.signal(syscall.SIGINT)
	stranger.exits(v.T, 0)
	v.sees("#stale", "The console does not answer")
}

// pageHistory fills the history with what anyone who reaches Temporal can send.
func (v *visit) pageHistory() {
	for i := range 20 {
		_, err := v.rig.cluster().Start(v.Context(), order.Signed{Order: fmt.Sprintf(`{"version": 1, "nonce": "%d", "launch": {"job": "%s", "vars": {"password": %q}}}`, i, hostileText, consolePassword)})
		check(v.T, err)
	}
	v.open(v.address)
	v.click(`header a[href="#/launches"]`)
	v.await(`document.querySelectorAll("#launches .refused").length == 20 && document.querySelectorAll("#launches tbody tr").length == 25`)
	v.click("#launches a")
	v.sees("main", hostileShown, "The workers refused it", "password = (not shown)")
	v.hasNoSecret()
	eval[bool](v.browser, "history.back(), true")
	v.click("#later")
	v.await(`document.querySelectorAll("#launches tbody tr").length == 3`)
}

func (v *visit) manyHosts() {
	v.rig.write("hosts.ini", "web[00001:10000] ansible_connection=local\n")
	v.rig.write("project/waves.yml", `[{hosts: all, gather_facts: false, tasks: [
		{name: Greet, debug: {msg: "{{ inventory_hostname }} says {{ 'hello ' * (2000 if inventory_hostname == 'web00007' else 20) }}"}},
		{name: Stumble, fail: , when: inventory_hostname == 'web07777'}]}]`)
	launch := "/launches/" + idIn(v.rig.run("launch waves --slices 2", 2))
	v.open(v.address)
	v.sees("h1", "Jobs")
	for _, page := range []struct{ route, selector, text string }{
		{launch, "#shown", "1 to 240 of 10,000"},
		{launch + "?from=9990", "#grid", "web10000"},
		{launch + "?state=failed", "#grid", "web07777"},
		{launch + "/logs?q=says", "#shown", "9,801 to 10,000 of 10,000"},
		{launch + "/logs?q=web04321+SAYS", "#log", "[web04321]"},
		{launch + "/logs?host=web00007", "#log", "Show all"},
	} {
		began := time.Now()
		v.goTo(page.route)
		v.sees(page.selector, page.text)
		elements := v.count("*")
		if v.Logf("%s: %d elements in %v", page.route, elements, time.Since(began)); elements > 2000 {
			v.Errorf("%s has %d elements", page.route, elements)
		}
	}
	v.click("#log a")
	v.await(`document.querySelector("#log").innerText.split("hello").length == 2001`)
	v.goTo(launch)
	v.sees("#census", "10,000 hosts", "9,999 ok")
	v.screen("many")
}

func (v *visit) loseTemporal() {
	v.goTo("/workers")
	v.sees("#worker-a")
	v.rig.server.process.signal(syscall.SIGSTOP)
	v.sees("#stale", "Temporal does not answer", "silent for")
	v.sees("#worker-a") // as it was last known
	v.screen("away")
	v.goTo("/launches")
	v.sees("main", "Temporal does not answer")
	v.rig.server.process.signal(syscall.SIGCONT)
	v.sees("#launches", "waves")
}

// TestDevConsole takes the sample through its plan, and then starts a folder of the first release.
func TestDevConsole(t *testing.T) {
	t.Parallel()
	temporalTool(t)
	b := startBrowser(t)
	r := newRig(t, &server{address: fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))}, "", "")
	withDev := func(use func()) {
		dev := r.start("dev")
		defer func() {
			dev.signal(syscall.SIGTERM)
			dev.exits(t, 0)
		}()
		b.open(consoleOf(t, dev))
		use()
	}
	withDev(func() {
		for _, port := range []string{"8080", "8443"} {
			b.click(`header a[href="#/jobs"]`)
			b.click(`main a[href="#/jobs/configure"]`)
			b.press("#var0", port+kb.Enter)
			b.click(".question a")
			b.sees("#plan", "+port = "+port)
			b.screen("dev")
			b.press("[value=approve]", kb.Enter)
			b.sees("main", "succeeded", "6 changed")
		}
		contains(t, r.read("drover-dev/host6.conf"), "name = host6\nport = 8443\nlog_level = info\n")
	})

	r.write("drover-dev/cluster.toml", `version = 1
jobs.hello = { folder = "project", playbook = "site.toml", inventory = "demo", vars = ["greeting"] }
inventories.demo.sources = ["hosts.ini"]
roles.operator = { may = "run", jobs = ["*"], inventories = ["*"] }
users.dev = { key_files = ["key.pub"], roles = ["operator"] }`)
	check(t, os.Remove(r.path("drover-dev/workers_key")))
	withDev(func() {
		b.click(`main a[href="#/jobs/hello"]`)
		b.press("#var0", "hi"+kb.Enter)
		b.sees("main", "succeeded", "6 ok")
		b.click("#tab-logs")
		b.sees("#log", "ok: [host6]")
	})
}
