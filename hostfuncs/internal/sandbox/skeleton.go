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
	s, err := split(code)
	if err != nil {
		return nil, err
	}
	functions := s.read(codeSection).count()
	s[codeSection] = append(binary.AppendUvarint(nil, functions), bytes.Repeat([]byte(emptyFunction), int(functions))...)
	// Only a module that counts its segments can address them one by one.
	if _, counted := s[dataCountSection]; !counted {
		if image, ok := memoryImage(s.read(dataSection)); ok {
			s[dataSection] = appendSized([]byte("\x01\x00\x41\x00\x0b"), image) // one segment, at i32.const 0
		}
	}
	return s.join(), nil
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
