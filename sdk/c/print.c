// Formatting that needs no memory, and the last words of a guest that panics.
#include "internal.h"

typedef struct {
  const void *data;
  size_t length;
} vector;

__attribute__((import_module("wasi_snapshot_preview1"), import_name("fd_write"))) int dr__fd_write(
    int fd, const vector *vectors, size_t count, size_t *written);

size_t dr__strlen(const char *text) {
  size_t n = 0;
  while (text[n]) n++;
  return n;
}

static void number(dr__sink *put, void *to, long long n) {
  char digits[20], *end = digits + sizeof digits, *first = end;
  unsigned long long rest = n < 0 ? -(unsigned long long)n : (unsigned long long)n;
  do *--first = '0' + rest % 10;
  while (rest /= 10);
  if (n < 0) *--first = '-';
  put(to, first, end - first);
}

void dr__print(dr__sink *put, void *to, const char *format, va_list args) {
  for (const char *f = format; *f; f++) {
    if (*f != '%') {
      size_t n = 1;
      while (f[n] && f[n] != '%') n++;
      put(to, f, n);
      f += n - 1;
    } else if (*++f == '%') {
      put(to, f, 1);
    } else if (*f == 's') {
      const char *text = va_arg(args, const char *);
      put(to, text, dr__strlen(text));
    } else if (*f == 'd') {
      number(put, to, va_arg(args, int));
    } else if (f[0] == 'z' && f[1] == 'u') {
      number(put, to, va_arg(args, size_t));
      f++;
    } else if (f[0] == 'l' && f[1] == 'l' && f[2] == 'd') {
      number(put, to, va_arg(args, long long));
      f += 2;
    } else {
      dr_panic("the format \"%s\" may use only %%s, %%d, %%zu, %%lld and %%%%", format);
    }
  }
}

static void to_stderr(void *written, const char *text, size_t length) {
  dr__fd_write(2, &(vector){text, length}, 1, written);
}

// The host shows what a guest printed just before it trapped.
void dr_panic(const char *format, ...) {
  size_t written;
  va_list args;
  va_start(args, format);
  to_stderr(&written, "panic: ", 7);
  dr__print(to_stderr, &written, format, args);
  to_stderr(&written, "\n", 1);
  va_end(args);
  __builtin_trap();
}
