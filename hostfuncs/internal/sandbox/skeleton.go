package sandbox

import (
	"bytes"
	"encoding/binary"
)

// emptyFunction is a body of no locals and the instructions "unreachable end".
const emptyFunction = "\x03\x00\x00\x0b"

// maxImage bounds the memory image that data segments are merged into.
const maxImage = 32 << 20

// skeleton returns a valid module without its functions' bodies, and with its data
// in one segment. Together with the machine code of those bodies it is the same
// program, and wazero reads it in a twentieth of the time: it validates every
// body even when the machine code is cached, and Go's linker cuts data into tens
// of thousands of segments.
func skeleton(code []byte) ([]byte, error) {
	addressesSegments := false
	return rewrite(code, func(id uint64, section *reader) []byte {
		body := section.data
		switch {
		case id == dataCountSection:
			addressesSegments = true
		case id == codeSection:
			count := section.count()
			return append(binary.AppendUvarint(nil, count), bytes.Repeat([]byte(emptyFunction), int(count))...)
		case id == dataSection && !addressesSegments:
			if image, ok := memoryImage(&reader{data: body}); ok {
				return appendSized([]byte("\x01\x00\x41\x00\x0b"), image) // one segment, at i32.const 0
			}
		}
		return body
	})
}

// memoryImage lays out data segments, if each is at a constant address.
func memoryImage(r *reader) (image []byte, ok bool) {
	const active, constant, end = "\x00", "\x41", "\x0b"
	for count := r.count(); count > 0 && r.err == nil; count-- {
		if string(r.take(2)) != active+constant {
			return nil, false
		}
		// The address is signed, and its sign is the top bit of its last seven.
		before := r.data
		address := r.number()
		if r.err != nil || before[len(before)-len(r.data)-1]&0x40 != 0 || string(r.take(1)) != end {
			return nil, false
		}
		data := r.take(r.number())
		size := int(address) + len(data)
		if size > maxImage {
			return nil, false
		}
		image = append(image, make([]byte, max(0, size-len(image)))...)
		copy(image[address:], data)
	}
	return image, r.err == nil
}
