// A strategy with no SDK and no libc, written from sdk/ABI.md: each host runs the
// whole play before the next begins, and the first failure stops the run.
//
//   clang --target=wasm32 -O2 -nostdlib -ffreestanding -Wl,--no-entry -o one_by_one.wasm one_by_one.c
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IMPORT(name) __attribute__((import_module("drover_v1"), import_name(#name)))
IMPORT(input) void input(void *to);
IMPORT(submit) void submit(const void *from, size_t length);

enum { UINT, NEGATIVE, BYTES, TEXT, ARRAY, MAP, TAG, SIMPLE };
enum { TRUE = 21, PAGE = 65536, MAX_CALLS = 8, MAX_HOSTS = 65536 };

// Reading.

static const uint8_t *in;

typedef struct {
  int major;
  uint64_t n;
} Head;

static Head head(void) {
  Head h = {*in >> 5, *in & 31};
  in++;
  if (h.n >= 24) {
    int bytes = 1 << (h.n - 24);
    for (h.n = 0; bytes > 0; bytes--) h.n = h.n << 8 | *in++;
  }
  return h;
}

static void skip(void) {
  Head h = head();
  if (h.major == BYTES || h.major == TEXT) in += h.n;
  uint64_t items = h.major == ARRAY ? h.n : h.major == MAP ? 2 * h.n : h.major == TAG;
  while (items--) skip();
}

// Reads the next item only if it is the string s.
static bool accept(const char *s) {
  const uint8_t *start = in;
  Head h = head();
  size_t i = 0;
  if (h.major == BYTES || h.major == TEXT) {
    while (i < h.n && s[i] && s[i] == in[i]) i++;
    if (i == h.n && !s[i]) return in += i, true;
  }
  return in = start, false;
}

// Writing.

static uint8_t out[512], *end;

// Always the longest form, which the host accepts.
static void put(int major, uint64_t n) {
  *end++ = major << 5 | 27;
  for (int shift = 56; shift >= 0; shift -= 8) *end++ = n >> shift;
}

static void text(const char *s) {
  size_t n = 0;
  while (s[n]) n++;
  put(TEXT, n);
  while (*s) *end++ = *s++;
}

static void command(uint64_t call, const char *name, int fields) {
  end = out;
  put(ARRAY, 4), put(UINT, call), put(UINT, 0), text(name), put(MAP, fields);
}

static void send(void) { submit(out, end - out); }

// The strategy. An instance may carry several calls at once, so each has its own state.

typedef struct {
  bool live, running;
  uint64_t id, hosts, current;
  bool done[MAX_HOSTS];
} Call;

static Call calls[MAX_CALLS];

static void describe(uint64_t id) {
  command(id, "finish", 1);
  text("manifest"), put(MAP, 1), text("plugins"), put(ARRAY, 1), put(MAP, 3);
  text("kind"), text("strategy");
  text("name"), text("one_by_one");
  text("doc"), text("Runs the play on one host at a time, and stops at the first failure.");
  send();
}

static void start(uint64_t id) {
  uint64_t hosts = 0;
  for (uint64_t fields = head().n; fields--; skip()) {
    if (accept("hosts")) {
      const uint8_t *list = in;
      hosts = head().n;
      in = list;
    } else {
      skip();
    }
  }
  Call *c = calls;
  while (c < calls + MAX_CALLS && c->live) c++;
  if (c == calls + MAX_CALLS || hosts > MAX_HOSTS) {
    command(id, "finish", 1);
    text("error"), put(MAP, 1), text("message"), text("the limit is 8 plays at once, of 65,536 hosts each");
    send();
    return;
  }
  c->live = true, c->running = false, c->id = id, c->hosts = hosts, c->current = 0;
  while (hosts--) c->done[hosts] = false;
}

// Notes one event, and says whether its host failed.
static bool note(Call *c) {
  uint64_t host = 0;  // the field is left out for host 0
  bool done = false, failed = false;
  for (uint64_t fields = head().n; fields--;) {
    if (accept("host")) host = head().n;
    else if (accept("done")) done = head().n == TRUE;
    else if (!accept("outcome")) skip(), skip();
    else if (accept("failed") || accept("unreachable")) failed = true;
    else skip();
  }
  c->done[host] = done;
  if (host == c->current) c->running = false;
  return done && failed;
}

static void report(Call *c) {
  bool failed = false;
  for (uint64_t fields = head().n; fields--;) {
    if (!accept("events")) skip(), skip();
    else for (uint64_t events = head().n; events--;) failed |= note(c);
  }
  while (c->current < c->hosts && c->done[c->current]) c->current++;
  if (c->current == c->hosts || failed) {
    if (c->current < c->hosts) command(c->id, "stop", 1), text("reason"), text("a host failed"), send();
    command(c->id, "finish", 0), send();
    c->live = false;
  } else if (!c->running) {
    command(c->id, "advance", 2);
    text("hosts"), put(ARRAY, 1), put(UINT, c->current);
    text("until"), text("end");
    send();
    c->running = true;
  }
}

extern uint8_t __heap_base;

__attribute__((export_name("drover_receive"))) void receive(size_t length) {
  uint8_t *buffer = &__heap_base;
  size_t pages = ((size_t)buffer + length) / PAGE + 1, have = __builtin_wasm_memory_size(0);
  if (pages > have && __builtin_wasm_memory_grow(0, pages - have) == (size_t)-1) __builtin_trap();
  input(buffer);

  for (in = buffer; in < buffer + length;) {
    head();
    uint64_t id = head().n;
    skip();  // op: this guest starts no operation
    Call *c = NULL;
    for (int i = 0; i < MAX_CALLS; i++) {
      if (calls[i].live && calls[i].id == id) c = &calls[i];
    }
    if (accept("describe")) skip(), describe(id);
    else if (accept("strategy")) start(id);
    else if (c && accept("report")) report(c);
    else if (c && accept("cancel")) skip(), c->live = false;
    else skip(), skip();
  }
}
