package journal

// EncodeValue returns a value as a journal stores it: JSON, from which [DecodeValue] gets
// exactly v. It reports whether all of v is plain data, and writes null for what is not.
func EncodeValue(v any) (_ []byte, ok bool) { return encodeValue(v) }

// DecodeValue undoes [EncodeValue]. No data gives nil.
func DecodeValue(data []byte) (any, error) { return decodeValue(data) }
