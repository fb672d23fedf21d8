package request

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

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

// form encodes a mapping, or a list of pairs. A list as a value repeats its name.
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
		values, ok := field.Value.([]any)
		if !ok {
			values = []any{field.Value}
		}
		for _, v := range values {
			if v != nil {
				parts = append(parts, web.Escape(files.Str(field.Key))+"="+web.Escape(files.Str(v)))
			}
		}
	}
	return strings.Join(parts, "&"), nil
}

func multipart(body any, load func(filename string) (string, error)) (text, boundary string, err error) {
	fields, ok := body.(abi.Dict)
	if !ok {
		return "", "", sdk.Errorf("body must be mapping for form-multipart")
	}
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
	head := `Content-Disposition: form-data; name="` + quoted.Replace(name) + `"`
	if text, ok := value.(string); ok {
		return head + "\r\nContent-Type: text/plain\r\n\r\n" + text, nil
	}
	field, _ := value.(abi.Dict)
	get := func(key string) string { text, _ := field.At(key).(string); return text }
	content, filename, encoding := get("content"), get("filename"), cmp.Or(get("multipart_encoding"), "base64")
	switch {
	case content == "" && filename == "":
		return "", sdk.Errorf("%s must be text, or a mapping with filename or content", name)
	case encoding != "base64" && encoding != "7or8bit":
		return "", sdk.Errorf("multipart_encoding must be base64 or 7or8bit")
	case filename != "":
		head += `; filename="` + quoted.Replace(files.Base(filename)) + `"`
	}
	head += "\r\nContent-Type: " + quoted.Replace(cmp.Or(get("mime_type"), mediaType(filename)))
	if content != "" {
		return head + "\r\n\r\n" + content, nil
	}
	content, err := load(filename)
	if encoding == "base64" {
		var lines strings.Builder
		for chunk := range slices.Chunk([]byte(content), 57) {
			lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\r\n")
		}
		head, content = head+"\r\nContent-Transfer-Encoding: base64", lines.String()
	}
	return head + "\r\n\r\n" + content, err
}

func mediaType(filename string) string {
	switch ending := strings.ToLower(filename[strings.LastIndexByte(filename, '.')+1:]); ending {
	case "txt":
		return "text/plain"
	case "html", "css", "csv", "xml":
		return "text/" + ending
	case "json", "pdf", "zip":
		return "application/" + ending
	case "png", "gif", "jpeg":
		return "image/" + ending
	case "jpg":
		return "image/jpeg"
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
