//go:build wasip1

package port

import "unsafe"

//go:wasmimport drover_v1 input
func input(into *byte)

//go:wasmimport drover_v1 submit
func submit(from *byte, size uint32)

//go:wasmimport drover_v1 helper
func helper(from *byte, size uint32) uint32

//go:wasmexport drover_receive
func receive(size uint32) { Receive(pending(size)) }

// pending reads into new memory, because what is decoded goes on pointing at it.
func pending(size uint32) string {
	buf := unsafe.SliceData(make([]byte, size))
	input(buf)
	return unsafe.String(buf, size)
}

// Submit hands the host one batch of messages.
func Submit(messages []byte) { submit(unsafe.SliceData(messages), uint32(len(messages))) }

// Helper runs a pure helper and returns its reply.
func Helper(message []byte) string {
	return pending(helper(unsafe.SliceData(message), uint32(len(message))))
}
