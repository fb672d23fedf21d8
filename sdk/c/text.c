// Formatting into new text.
#include "internal.h"

static void to_buffer(void *to, const char *text, size_t length) { dr__put(to, text, length); }

const char *dr__vformat(const char *format, va_list args) {
  dr__buffer b = {.arena = dr__heap};
  dr__print(to_buffer, &b, format, args);
  dr__put(&b, "", 1);
  return (const char *)b.data;
}

const char *dr_format(const char *format, ...) {
  DR__FORMATTED(text, format);
  return text;
}
