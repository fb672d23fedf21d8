package request

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// encodeBody gives the request its body and the type that goes with it.
func (u *uri) encodeBody(h *sdk.Host) (err error) {
	text, verbatim := u.body.(string)
	switch u.format {
	case "json":
		if u.request.Default("Content-Type", "application/json"); !verbatim && u.src.Name == "" {
			text, err = sdk.FormatJSON(u.body)
		}
	case "form-urlencoded":
		if u.request.Default("Content-Type", "application/x-www-form-urlencoded"); !verbatim && u.body != nil {
			text, err = form(u.body)
		}
	case "form-multipart":
		var boundary string
		text, boundary, err = multipart(u.body, func(name string) (string, error) { return u.attachment(h, name) })
		u.request.Headers = slices.DeleteFunc(u.request.Headers, func(h abi.Header) bool { return strings.EqualFold(h.Name, "Content-Type") })
		u.request.Default("Content-Type", `multipart/form-data; boundary="`+boundary+`"`)
	default:
		if u.body != nil {
			text = files.Str(u.body)
		}
	}
	// Without a body, Ansible sends JSON's null even with a GET, which servers refuse.
	if u.body != nil || text != "" && u.request.Method != "GET" && u.request.Method != "HEAD" {
		u.request.Body = &abi.Content{Data: text}
	}
	return err
}

// form encodes a mapping, or a list of pairs. A list as a value repeats its name,
// and a mapping stands for the list of its keys.
func form(body any) (string, error) {
	fields, isDict := body.(abi.Dict)
	pairs, isList := body.([]any)
	for _, item := range pairs {
		if pair, _ := item.([]any); len(pair) == 2 {
			fields = append(fields, abi.Pair{Key: pair[0], Value: pair[1]})
		}
	}
	if !isDict && (!isList || len(fields) != len(pairs)) {
		return "", sdk.Errorf("failed to parse body as form_urlencoded").Fix("write it as a mapping, or as a list of [name, value] pairs")
	}
	var parts []string
	for _, field := range fields {
		values := []any{field.Value}
		switch v := field.Value.(type) {
		case []any:
			values = v
		case abi.Dict:
			values = nil
			for _, pair := range v {
				values = append(values, pair.Key)
			}
		}
		for _, v := range values {
			if v != nil {
				parts = append(parts, web.Escape(files.Str(field.Key))+"="+web.Escape(asPython(v)))
			}
		}
	}
	return strings.Join(parts, "&"), nil
}

func asPython(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	format := abi.Format{Format: abi.Text, Value: v}
	_ = sdk.Help(&format) // every value that the host sends has this form
	return format.Text
}

func multipart(body any, load func(filename string) (string, error)) (text, boundary string, err error) {
	fields, ok := body.(abi.Dict)
	if !ok {
		return "", "", sdk.Errorf("body must be mapping for form-multipart")
	}
	fields = slices.Clone(fields)
	slices.SortStableFunc(fields, func(a, b abi.Pair) int { return strings.Compare(files.Str(a.Key), files.Str(b.Key)) })
	parts := make([]string, len(fields))
	for i, field := range fields {
		if parts[i], err = part(files.Str(field.Key), field.Value, load); err != nil {
			return "", "", sdk.Errorf("failed to parse body as form-multipart: %v", err)
		}
	}
	boundary = sdk.SHA1(strings.Join(parts, "")) // which no part can hold
	var out strings.Builder
	for _, p := range parts {
		out.WriteString("--" + boundary + "\r\n" + p + "\r\n")
	}
	return out.String() + "--" + boundary + "--\r\n", boundary, nil
}

// part encodes one field: text, or a mapping of content, filename, mime_type and
// multipart_encoding.
func part(name string, value any, load func(string) (string, error)) (string, error) {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "%0D", "\n", "%0A")
	disposition := `Content-Disposition: form-data; name="` + quoted.Replace(name) + `"`
	if text, ok := value.(string); ok {
		return "Content-Type: text/plain\r\n" + disposition + "\r\n\r\n" + crlf(text), nil
	}
	field, _ := value.(abi.Dict)
	get := func(key string) string { text, _ := field.At(key).(string); return text }
	content, filename, encoding := get("content"), get("filename"), cmp.Or(get("multipart_encoding"), "base64")
	if filename != "" {
		disposition += `; filename="` + quoted.Replace(files.Base(filename)) + `"`
	}
	head := "Content-Type: " + quoted.Replace(cmp.Or(get("mime_type"), mediaType(filename))) + "\r\n" + disposition + "\r\n\r\n"
	switch {
	case content != "":
		return head + crlf(content), nil
	case filename == "":
		return "", sdk.Errorf("%s must be text, or a mapping with filename or content", name)
	case encoding != "base64" && encoding != "7or8bit":
		return "", sdk.Errorf("multipart_encoding must be base64 or 7or8bit")
	}
	content, err := load(filename)
	switch {
	case encoding == "base64":
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(content), 57) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\r\n")
		}
		content = lines.String()
	case strings.ContainsFunc(content, func(r rune) bool { return r >= 0x80 }):
		encoding, content = "8bit", crlf(content)
	default:
		encoding, content = "7bit", crlf(content)
	}
	return "Content-Transfer-Encoding: " + encoding + "\r\n" + head + content, err
}

// crlf ends the lines of a text with CRLF, as Ansible does in a part. It leaves
// alone what is not text, which that would damage.
func crlf(content string) string {
	if !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		return content
	}
	return strings.ReplaceAll(files.PlainNewlines(content), "\n", "\r\n")
}

// mediaType guesses a file's type from its name. A compressed one has the type of what it holds.
func mediaType(filename string) string {
	switch ending := strings.ToLower(filename[strings.LastIndexByte(filename, '.')+1:]); ending {
	case "gz", "bz2", "xz":
		return mediaType(strings.TrimSuffix(filename[:len(filename)-len(ending)], "."))
	case "txt":
		return "text/plain"
	case "htm":
		return "text/html"
	case "html", "css", "csv", "xml":
		return "text/" + ending
	case "json", "pdf", "zip":
		return "application/" + ending
	case "tar", "tgz", "tbz2", "txz":
		return "application/x-tar"
	case "png", "gif", "jpeg", "bmp", "tiff", "webp":
		return "image/" + ending
	case "jpg":
		return "image/jpeg"
	case "svg":
		return "image/svg+xml"
	}
	return "application/octet-stream"
}

// attachment reads a file that a multipart body names.
func (u *uri) attachment(h *sdk.Host, name string) (string, error) {
	if u.remote {
		read := abi.Read{Path: name}
		err := h.Do(&read)
		return read.Data, err
	}
	searchPath, err := h.Variable("ansible_search_path")
	if err != nil {
		return "", err
	}
	dirs, _ := searchPath.([]any)
	for _, dir := range dirs {
		for _, folder := range []string{"/files", ""} {
			locate := abi.Locate{Path: files.Join(files.Str(dir)+folder, name)}
			if err := h.Do(&locate); err != nil {
				return "", err
			}
			if load := (abi.Load{Content: abi.Content{Handle: locate.Handle}}); h.Do(&load) == nil {
				return load.Data, nil
			}
		}
	}
	return "", sdk.Errorf("Could not find or access '%s' on the controller", name)
}
