package galaxytest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Archive returns a .tar.gz of files, each with prefix before its path. A content of
// "-> TARGET" makes a link, and one that begins with "#!" a file that can be run.
func Archive(prefix string, files map[string]string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	w := tar.NewWriter(packed)
	var err error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		h := &tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(content))}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			h.Typeflag, h.Linkname, h.Size, content = tar.TypeSymlink, target, 0, ""
		} else if strings.HasPrefix(content, "#!") {
			h.Mode = 0o755
		}
		err = errors.Join(err, w.WriteHeader(h))
		_, written := w.Write([]byte(content))
		err = errors.Join(err, written)
	}
	if err := errors.Join(err, w.Close(), packed.Close()); err != nil {
		panic(err) // only a name that tar cannot hold
	}
	return out.Bytes()
}

// Collection returns a built collection, with the two manifests that Ansible checks.
func Collection(name, version string, dependencies, files map[string]string) []byte {
	entry := func(name, content string) object {
		return object{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(content))), "format": 1}
	}
	encode := func(v any) string {
		text, _ := json.Marshal(v) // plain data
		return string(text)
	}
	all, listed := map[string]string{}, []object{{"name": ".", "ftype": "dir", "format": 1}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		all[path.Clean(file)], listed = files[file], append(listed, entry(file, files[file]))
	}
	all["FILES.json"] = encode(object{"files": listed, "format": 1})
	namespace, short, _ := strings.Cut(name, ".")
	all["MANIFEST.json"] = encode(object{
		"collection_info":    object{"namespace": namespace, "name": short, "version": version, "dependencies": orEmpty(dependencies)},
		"file_manifest_file": entry("FILES.json", all["FILES.json"]), "format": 1,
	})
	return Archive("", all)
}

func orEmpty(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}
