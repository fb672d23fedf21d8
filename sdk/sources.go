//go:build !wasip1

package sdk

import "embed"

// Sources holds the SDKs, for "drover plugin new" to copy: this one at the root,
// and the others in rust and c. No guest links it.
//
//go:embed *.go abi internal sdktest rust/Cargo.toml rust/src c
var Sources embed.FS
