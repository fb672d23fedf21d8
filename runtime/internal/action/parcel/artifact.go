package parcel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
)

// A module in a registry is an image manifest with one layer, which is the module's file.
// So the layer's digest is the module's pin.

// A format is the media types of one kind of module.
type format struct{ suffix, config, layer string }

var formats = []format{
	{wasmSuffix, "application/vnd.wasm.config.v0+json", "application/wasm"}, // the CNCF's Wasm OCI artifact layout
	{hostfuncs.ScriptSuffix, "application/vnd.drover.script.config.v1+json", "application/vnd.drover.script.v1.starlark"},
}

// signatureAnnotation is on the manifest, since readers of the layout expect no second layer.
const signatureAnnotation = "run.drover.signature.v1"

const maxManifest = 4 << 20

type artifactConfig struct {
	Created      time.Time `json:"created"`
	Architecture string    `json:"architecture,omitempty"`
	OS           string    `json:"os,omitempty"`
	LayerDigests []string  `json:"layerDigests"`
}

// A Release is how a module is to appear in a registry.
type Release struct {
	Address       string // without a tag, it gets Version
	Name, Version string
	Replace       bool // a version's tag may move to other content
}

// Push puts a module in a registry, and returns its address there.
func Push(ctx context.Context, p *Parcel, as Release) (address string, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTransfer)
	defer cancel()
	r, err := openRepository(ctx, as.Address)
	if err != nil {
		return "", err
	}
	r.Reference.Reference = cmp.Or(r.Reference.Reference, tagOf(as.Version))
	if r.Reference.ValidateReferenceAsTag() != nil {
		return "", problem.New("%s needs a tag, and the module has no version to give it one", as.Address).Fix("end the address in a version, such as :1.0.0")
	}
	return addressOf(r.Reference), r.explain(r.push(ctx, p, as))
}

func (r repository) push(ctx context.Context, p *Parcel, as Release) error {
	tag := r.Reference.Reference
	manifest, config := pack(p, as)
	if isVersion(tag) && !as.Replace {
		if err := r.refuseToMove(ctx, manifest); err != nil {
			return err
		}
	}
	if err := r.Push(ctx, manifest.Layers[0], bytes.NewReader(p.Code)); err != nil {
		return err
	}
	if err := r.Push(ctx, manifest.Config, bytes.NewReader(config)); err != nil {
		return err
	}
	text, _ := json.Marshal(manifest) // it is plain data
	return r.PushReference(ctx, content.NewDescriptorFromBytes(manifest.MediaType, text), bytes.NewReader(text), tag)
}

// refuseToMove lets a published version change in one way only: it may gain a signature.
func (r repository) refuseToMove(ctx context.Context, next oci.Manifest) error {
	old, err := r.manifest(ctx)
	switch signature := old.Annotations[signatureAnnotation]; {
	case errors.Is(err, errdef.ErrNotFound):
		return nil
	case err != nil:
		return err
	case len(old.Layers) != 1 || old.Layers[0].Digest != next.Layers[0].Digest:
		return problem.New("this version is there already, with other content").Fix("push a new version, or replace it with --force")
	case signature != "" && next.Annotations[signatureAnnotation] == "":
		return problem.New("this version is there already, and would lose its signature").Fix("sign the file first, or replace it with --force")
	}
	return nil
}

// pack gives the same bytes for the same module, so that pushing it again changes nothing.
func pack(p *Parcel, as Release) (oci.Manifest, []byte) {
	f, config := formats[1], artifactConfig{Created: time.Unix(0, 0).UTC()}
	if p.Suffix() == wasmSuffix {
		f, config.Architecture, config.OS = formats[0], "wasm", "wasip1"
	}
	layer := content.NewDescriptorFromBytes(f.layer, p.Code)
	layer.Annotations = map[string]string{oci.AnnotationTitle: as.Name + f.suffix}
	config.LayerDigests = []string{layer.Digest.String()}
	text, _ := json.Marshal(config) // it is plain data
	annotations := map[string]string{oci.AnnotationTitle: as.Name}
	if as.Version != "" {
		annotations[oci.AnnotationVersion] = as.Version
	}
	if p.Signature != "" {
		annotations[signatureAnnotation] = p.Signature
	}
	return oci.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: oci.MediaTypeImageManifest,
		Config: content.NewDescriptorFromBytes(f.config, text), Layers: []oci.Descriptor{layer}, Annotations: annotations,
	}, text
}

func (r repository) manifest(ctx context.Context) (m oci.Manifest, _ error) {
	found, body, err := r.FetchReference(ctx, r.Reference.Reference)
	if err != nil {
		return m, err
	}
	defer body.Close()
	if found.Size > maxManifest {
		return m, problem.New("its manifest is larger than %d MiB, which is the limit", maxManifest>>20)
	}
	text, err := content.ReadAll(body, found)
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(text, &m)
}

func pull(ctx context.Context, source string) (*Parcel, error) {
	r, err := openRepository(ctx, source)
	if err != nil {
		return nil, err
	}
	p, err := r.pull(ctx)
	return p, r.explain(err)
}

func (r repository) pull(ctx context.Context) (_ *Parcel, err error) {
	if r.Reference.Reference == "" {
		if r.Reference.Reference, err = r.newest(ctx, ""); err != nil {
			return nil, err
		}
		r.Reference.Reference = r.Reference.ReferenceOrDefault()
	}
	m, err := r.manifest(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range formats {
		if m.Config.MediaType != f.config || len(m.Layers) != 1 || m.Layers[0].MediaType != f.layer {
			continue
		}
		if m.Layers[0].Size > maxModule {
			return nil, problem.New("it is larger than %d MiB, which is the limit for a module", maxModule>>20)
		}
		code, err := content.FetchAll(ctx, r, m.Layers[0])
		if err != nil {
			return nil, err
		}
		p := Parcel{Signature: cleanSignature([]byte(m.Annotations[signatureAnnotation])), Origin: addressOf(r.Reference), Base: path.Base(r.Reference.Repository)}
		if tag := r.Reference.Reference; isVersion(tag) {
			p.Base += "-" + tag
		}
		p.Base += f.suffix
		return newParcel(code, p)
	}
	return nil, problem.New("it is not a plugin module: it has the type %.100q and %d layers", cmp.Or(m.Config.MediaType, m.MediaType), len(m.Layers)).
		Fix(`publish the module with "drover plugin push"`)
}

func pullContent(ctx context.Context, origin, sum string) ([]byte, error) {
	r, err := openRepository(ctx, origin)
	if err != nil {
		return nil, err
	}
	_, body, err := r.Blobs().FetchReference(ctx, "sha256:"+strings.ToLower(sum))
	if err != nil {
		return nil, r.explain(err)
	}
	defer body.Close()
	return readAll(body, origin, "a module", maxModule)
}
