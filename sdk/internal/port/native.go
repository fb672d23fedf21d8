//go:build !wasip1

package port

const noHost = "plugin code needs a host: build it with GOOS=wasip1 GOARCH=wasm -buildmode=c-shared"

// Submit hands the host one batch of messages.
var Submit = func([]byte) { panic(noHost) }

// Helper runs a pure helper and returns its reply.
var Helper = func([]byte) string { panic(noHost) }
