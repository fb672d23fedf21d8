// Package plugins embeds the built-in plugins, as Wasm modules. The folders below
// it are their sources, which use only the public SDK.
package plugins

import (
	"embed"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/drover-run/drover/sdk/abi"
)

//go:embed built
var built embed.FS

// A Module is one of the built-in modules, by the name of its folder in cmd.
type Module string

// The built-in modules.
const (
	Core   Module = "core"
	Extras Module = "extras"
	// Starlark runs scripts. It has no plugins of its own, and so no manifest.
	Starlark Module = "starlark"
)

func (m Module) file(ending string) ([]byte, error) {
	data, err := built.ReadFile("built/" + string(m) + ending)
	if err != nil {
		return nil, fmt.Errorf("this drover was built without its %s plugins\n  fix: run \"make plugins\", and build it again", m)
	}
	return data, nil
}

// Sources returns the hash of the sources that the module was built from.
func (m Module) Sources() (string, error) {
	hash, err := m.file(".sha256")
	return string(hash), err
}

// Code returns the module's Wasm.
func (m Module) Code() ([]byte, error) {
	compressed, err := m.file(".wasm.zst")
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(compressed, nil)
}

// Manifest returns the module's declarations.
func (m Module) Manifest() (*abi.Manifest, error) {
	message, err := m.file(".cbor")
	if err != nil {
		return nil, err
	}
	var finish abi.Finish
	envelope, _, err := abi.Next(string(message))
	if err = errors.Join(err, envelope.Read(&finish)); err != nil {
		return nil, fmt.Errorf("the manifest of the %s plugins: %w", m, err)
	}
	return finish.Manifest, nil
}
