// A guest that misbehaves as the macros START, ACTION, FILTER, REPORT and OTHER say.
// Where they say nothing it behaves. Each of its plugins is named "bad".

#ifndef MODULE
#define MODULE "drover_v1"
#endif
#ifndef START
#define START
#endif
#ifndef ACTION
#define ACTION finish()
#endif
#ifndef FILTER
#define FILTER finish()
#endif
#ifndef OTHER
#define OTHER
#endif
#ifndef REPORT
#define REPORT
#endif

#define IMPORT(name) __attribute__((import_module(MODULE), import_name(name)))
IMPORT("input") void input(void *);
IMPORT("submit") void submit(const void *, int);
IMPORT("helper") int helper(const void *, int);
__attribute__((import_module("wasi_snapshot_preview1"), import_name("random_get"))) int random_get(void *, int);

static unsigned char in[1 << 20], out[1 << 20];
static int size, op;
static unsigned call, stolen;
static volatile int sink;

static void byte(int b) { out[size++] = b; }
static void head(int major, unsigned n) {
  byte(major << 5 | 26);
  for (int shift = 24; shift >= 0; shift -= 8) byte(n >> shift);
}
static void text(const char *s) {
  int n = 0;
  while (s[n]) n++;
  head(3, n);
  while (*s) byte(*s++);
}
static void begin(int id, const char *name, int fields) {
  head(4, 4), head(0, call), head(0, id), text(name), head(5, fields);
}
static void send(void) { submit(out, size), size = 0; }
static void finish(void) { begin(0, "finish", 0), send(); }
static void advance(unsigned host, const char *until) {
  begin(0, "advance", 2), text("hosts"), head(4, 1), head(0, host), text("until"), text(until), send();
}
static void load(unsigned handle) {
  begin(++op, "load", 1), text("content"), head(5, 1), text("handle"), byte(0xc6), head(0, handle), send();
}

static unsigned number(unsigned char **at) {
  unsigned n = *(*at)++ & 31;
  if (n < 24) return n;
  int width = 1 << (n - 24);
  for (n = 0; width--;) n = n << 8 | *(*at)++;
  return n;
}

// handle finds the one that follows the key "handle".
static unsigned handle(void) {
  unsigned char *at = in;
  while (at[0] != 'e' || at[1] != 0xc6) at++;
  at += 2;
  return number(&at);
}

// Neither has a loop, and the second never gets deep.
static int deep(int n) { return deep(n + 1) + sink; }
static int wide(int n) { return n ? wide(n - 1) + wide(n - 1) : sink; }

static void declare(const char *kind) {
  head(5, 4), text("check_mode"), byte(0xf5), text("kind"), text(kind), text("name"), text("bad"), text("args");
  if (*kind != 'a') return head(4, 0);
#ifdef FILE_DEFAULT
  head(4, 1), head(5, 3), text("default"), text(FILE_DEFAULT);
#else
  head(4, 1), head(5, 2);
#endif
  text("name"), text("src"), text("type"), text("file");
}

__attribute__((export_name("_initialize"))) void start(void) { START; }

__attribute__((export_name("drover_receive"))) void receive(int length) {
  if (length > sizeof in) return;
  input(in);
  unsigned char *at = in + 1;
  call = number(&at);
  number(&at), number(&at);
  if (at[0] == 'd' && at[1] == 'e') {
    begin(0, "finish", 1), text("manifest"), head(5, 1), text("plugins"), head(4, 3);
    declare("action"), declare("strategy"), declare("filter"), send();
  } else if (at[0] == 'a' || at[0] == 'd') {
    int first = at[0] == 'a';
    ACTION;
  } else if (at[0] == 'f') {
    FILTER;
  } else if (at[0] == 'r') {
    REPORT;
  } else if (at[0] != 's') {
    OTHER;
  }
}
