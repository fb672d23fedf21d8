// The ABI's subset of CBOR. What the host sends is trusted.
#include "internal.h"

enum { UINT, NEGATIVE, BYTES, TEXT, ARRAY, MAP, TAG, SIMPLE };
enum { HANDLE_TAG = 6, FALSE = 20, TRUE = 21, NIL = 22, EIGHT_BYTES = 27 };

static void put_long(dr__buffer *b, int major, uint64_t n) {
  uint8_t bytes[9] = {major << 5 | EIGHT_BYTES};
  for (int i = 8; i > 0; i--, n >>= 8) bytes[i] = n;
  dr__put(b, bytes, sizeof bytes);
}

static void put_head(dr__buffer *b, int major, uint64_t n) {
  if (n < 24) {
    dr__put(b, &(uint8_t){major << 5 | n}, 1);
  } else {
    put_long(b, major, n);
  }
}

// Every string goes as bytes, which need not be UTF-8.
static void put_string(dr__buffer *b, const char *text, size_t length) {
  put_head(b, BYTES, length);
  dr__put(b, text, length);
}

static void put_value(dr__buffer *b, const dr_value *v) {
  switch (dr_kind_of(v)) {
    case DR_NULL:
      put_head(b, SIMPLE, NIL);
      break;
    case DR_BOOL:
      put_head(b, SIMPLE, v->n ? TRUE : FALSE);
      break;
    case DR_INT:
      put_head(b, v->n < 0 ? NEGATIVE : UINT, v->n < 0 ? ~v->n : v->n);
      break;
    case DR_FLOAT:
      put_long(b, SIMPLE, v->n);  // the bits of v->real
      break;
    case DR_TEXT:
      put_string(b, v->text, v->length);
      break;
    case DR_LIST:
    case DR_DICT:
      put_head(b, v->kind == DR_LIST ? ARRAY : MAP, dr_length(v));
      for (size_t i = 0; i < v->length; i++) put_value(b, v->items[i]);
      break;
    case DR_HANDLE:
      put_head(b, TAG, HANDLE_TAG);
      put_head(b, UINT, v->n);
      break;
  }
}

void dr__encode(dr__buffer *b, uint64_t call, uint64_t op, const dr_value *message) {
  if (!message || !message->op) dr_panic("an operation must come from dr_op or its like");
  put_head(b, ARRAY, 4);
  put_head(b, UINT, call);
  put_head(b, UINT, op);
  put_string(b, message->op, dr__strlen(message->op));
  put_value(b, message);
}

// Reads an item's first byte, and returns its number.
static uint64_t head(const uint8_t **in) {
  uint64_t n = *(*in)++ & 31;
  if (n < 24) return n;
  int bytes = 1 << (n - 24);
  for (n = 0; bytes > 0; bytes--) n = n << 8 | *(*in)++;
  return n;
}

static const dr_value *scalar(dr_kind kind, uint64_t bits) {
  dr_value *v = dr__new(kind);
  v->n = bits;
  return v;
}

const dr_value *dr__decode(const uint8_t **in) {
  int major = **in >> 5, minor = **in & 31;
  uint64_t n = head(in);
  switch (major) {
    case UINT:
      return scalar(DR_INT, n);
    case NEGATIVE:
      return scalar(DR_INT, ~n);
    case BYTES:
    case TEXT:
      *in += n;
      return dr_new_bytes(*in - n, n);
    case ARRAY:
    case MAP: {
      dr_value *v = dr__new(major == MAP ? DR_DICT : DR_LIST);
      v->capacity = major == MAP ? 2 * n : n;
      v->items = dr_alloc(v->capacity, sizeof *v->items);
      while (v->length < v->capacity) dr__append(v, dr__decode(in));
      return v;
    }
    case TAG:
      return scalar(DR_HANDLE, head(in));
    default:
      if (minor == EIGHT_BYTES) return scalar(DR_FLOAT, n);
      return minor == NIL ? NULL : dr_new_bool(minor == TRUE);
  }
}

dr__envelope dr__open(const uint8_t **in) {
  dr__envelope e;
  head(in);
  e.call = head(in);
  e.op = head(in);
  e.name = dr__decode(in);
  return e;
}
