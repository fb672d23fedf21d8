// Package port joins the SDK to a host: to the real one in a Wasm module, and
// elsewhere to whatever a test puts in its place.
package port

// Receive takes the host's messages. Package sdk sets it.
var Receive func(messages string)
