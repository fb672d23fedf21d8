package request

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type uri struct {
	client
	body                   any
	format, redirects      string
	src                    sdk.File
	remote, content        bool
	dest, creates, removes string
	statuses               []int
}

func (u *uri) Declare(s *sdk.Spec) {
	s.Doc("Makes an HTTP request from the target.")
	u.declare(s, 30, "user")
	s.String(&u.request.Method, "method", "The request's method.").Default("GET")
	s.Raw(&u.body, "body", "The request's body. A list or mapping is encoded as body_format says.")
	s.String(&u.format, "body_format", "How body is encoded. Each but raw also sets the Content-Type.").Default("raw").
		Choices("form-urlencoded", "json", "raw", "form-multipart")
	s.File(&u.src, "src", "A file to send as the body.")
	s.Bool(&u.remote, "remote_src", "src is on the target.")
	s.Ints(&u.statuses, "status_code", "The statuses that count as success.").Default([]any{200})
	s.Bool(&u.content, "return_content", "Put the response's body in the result. JSON is parsed in any case.")
	s.String(&u.redirects, "follow_redirects", "Which requests follow redirects: all, none, safe for GET and HEAD, or urllib2 for those and POST.").Default("safe").
		Choices("all", "no", "none", "safe", "urllib2", "yes", "True", "False")
	s.Path(&u.dest, "dest", "A file, or a directory, on the target for the response's body.")
	s.Path(&u.creates, "creates", "If this path exists, no request is made.")
	s.Path(&u.removes, "removes", "If this path does not exist, no request is made.")
	s.Bool(&u.request.Fresh, "force", "Ask for a copy that no cache has kept.")
	s.Path(&u.request.CA, "ca_path", "A PEM file on the target with the authorities to trust.")
	s.Path(&u.request.Socket, "unix_socket", "A Unix socket to connect to, in place of the URL's host.")
	s.Exclusive("body", "src")
	s.Returns("status", "The response's status, or -1 if there was none. Each header is a key too, in lower case with _ for -.")
	s.Returns("content", "The body, with return_content.")
	s.Returns("json", "The body's value, if its type is JSON.")
	s.Returns("url", "Where the last request went; redirected says whether that is elsewhere.")
	s.Returns("cookies", "The cookies that were set; cookies_string has them as a header.")
}

func (u *uri) Run(h *sdk.Host, r *sdk.Result) error {
	if err := u.prepareRequest(h); err != nil {
		return err
	}
	creates, removes := abi.Stat{Path: u.creates, Follow: true}, abi.Stat{Path: u.removes, Follow: true}
	dest := abi.Stat{Path: u.dest, Follow: true}
	var ops []abi.Op
	for _, look := range []*abi.Stat{&creates, &removes, &dest} {
		if look.Path != "" {
			ops = append(ops, look)
		}
	}
	switch err := h.Do(ops...); {
	case err != nil:
		return err
	case u.creates != "" && creates.Entry.Kind != abi.Absent:
		r.Set("stdout", "skipped, since '"+u.creates+"' exists")
		return nil
	case removes.Entry.Kind == abi.Absent:
		r.Set("stdout", "skipped, since '"+u.removes+"' does not exist")
		return nil
	case u.dest == "":
		return u.send(h, r, false)
	case dest.Entry.Kind == abi.File:
		u.request.Since = dest.Entry.Modified
	}
	return files.WithScratch(h, "", func(dir string) error {
		u.request.Output = dir + "/download"
		return u.send(h, r, dest.Entry.Kind == abi.Directory)
	})
}

func (u *uri) prepareRequest(h *sdk.Host) (err error) {
	u.prepare()
	q := &u.request
	q.OnlyJSON = !u.content
	if q.Method = strings.ToUpper(q.Method); q.Method == "" || strings.Trim(q.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return sdk.Errorf("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	switch q.Redirects = u.redirects; u.redirects {
	case "yes", "True":
		q.Redirects = "all"
	case "no", "False":
		q.Redirects = "none"
	case "urllib2":
		q.Redirects = ""
	}
	switch {
	case u.src.Name == "":
	case u.remote:
		q.BodyPath, err = files.Expand(h, u.src.Name)
	default:
		q.Body = &abi.Content{Handle: u.src.Handle}
	}
	if err != nil {
		return err
	}
	return u.encodeBody(h)
}

func (u *uri) send(h *sdk.Host, r *sdk.Result, intoDirectory bool) error {
	began := h.Now()
	response, err := u.request.Do(h)
	if err != nil {
		if web.Scheme(u.request.URL) == "" {
			r.Dict = abi.DictOf("url", u.request.URL, "status", -1)
		}
		return err
	}
	r.Dict = describe(u.request.URL, response)
	r.Set("elapsed", int(h.Now().Sub(began).Seconds()))
	if err := u.report(h, r, response); err != nil {
		return err
	}
	if !slices.Contains(u.statuses, response.Status) {
		wanted := make([]string, len(u.statuses))
		for i, status := range u.statuses {
			wanted[i] = strconv.Itoa(status)
		}
		return sdk.Errorf("Status code was %d and not [%s]: %s", response.Status, strings.Join(wanted, ", "), response.Message)
	}
	if u.dest == "" || response.Status < 0 {
		return nil
	}
	if intoDirectory {
		u.dest = files.Join(u.dest, response.Filename(web.Unescape(files.Base(strings.TrimRight(web.Path(response.URL), "/")))))
	}
	r.Set("path", u.dest)
	d, err := u.compare(h, u.request.Output, u.dest)
	if err != nil || response.Status == 304 {
		files.Describe(r, d.self.Entry)
		return err
	}
	err = u.deliver(h, r, d)
	r.Changed = err == nil // as in Ansible, any download counts
	return err
}

// describe returns the result's keys for the response to a request for url. As in
// Ansible, only a success tells where redirects led.
func describe(url string, response *web.Response) abi.Dict {
	keys := headerKeys(response)
	keys.Set("status", response.Status)
	keys.Set("msg", response.Message)
	if response.Status > 0 { // a login form often answers with a redirect, for which Ansible has no cookies
		keys.Set("cookies", response.Cookies.Dict())
		keys.Set("cookies_string", response.Cookies.String())
	}
	if !succeeded(response) {
		keys.Set("url", web.WithoutLogin(url))
		keys.Set("redirected", false)
		return keys
	}
	keys.Set("url", response.URL)
	keys.Set("redirected", response.Redirected)
	return keys
}

func succeeded(response *web.Response) bool { return response.Status > 0 && response.Status < 300 }

// reserved are the keys that steer a play, which no server may set.
var reserved = []string{"changed", "failed", "skipped", "unreachable", "rc", "diff", "warnings", "deprecations", "exception", "results", "json", "content"}

func headerKeys(response *web.Response) (keys abi.Dict) {
	for _, h := range response.Headers {
		key := strings.ReplaceAll(strings.ToLower(h.Name), "-", "_")
		if !slices.Contains(reserved, key) && !strings.HasPrefix(strings.TrimLeft(key, "_"), "ansible_") {
			if keys.Set(key, h.Value); succeeded(response) { // of an error's headers, the last of a name counts
				keys.Set(key, response.Header(h.Name))
			}
		}
	}
	if location := response.Header("Location"); location != "" {
		keys.Set("location", web.Resolve(response.URL, location))
	}
	return keys
}

// report adds the body to the result, as text and as JSON.
func (u *uri) report(h *sdk.Host, r *sdk.Result, response *web.Response) error {
	contentType := response.Header("Content-Type")
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	media = strings.TrimSpace(media)
	isJSON := strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json") || strings.HasSuffix(media, "/javascript")
	plainError := !isJSON && !u.content && response.Status >= 300 && slices.Contains(u.statuses, response.Status)
	if !isJSON && !u.content && !plainError {
		return nil
	}
	body := abi.Read{Path: u.request.Output, Data: response.Body}
	if body.Path != "" {
		if err := h.Do(&body); err != nil {
			return err
		}
	}
	text := abi.Recode{Data: body.Data, From: web.Parameter(contentType, "charset")}
	if sdk.Help(&text) != nil {
		text.Recoded = strings.ToValidUTF8(body.Data, "\ufffd")
	}
	if plainError {
		r.Set("body", text.Recoded)
	}
	if u.content {
		r.Set("content", text.Recoded)
	}
	if isJSON {
		if value, err := sdk.ParseJSON(text.Recoded); err == nil {
			r.Set("json", value)
		}
	}
	return nil
}
