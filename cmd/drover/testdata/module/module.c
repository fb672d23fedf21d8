// A module for the tests of "drover plugin", written from sdk/ABI.md. It has an
// action that makes the folder "made", a filter that gives a constant, and a
// strategy that starts the first host and then claims success. Each is named NAME.

#define IMPORT(name) __attribute__((import_module("drover_v1"), import_name(name)))
IMPORT("input") void input(void *);
IMPORT("submit") void submit(const void *, int);

static unsigned char in[1 << 16], out[1 << 10];
static int size;
static unsigned call;

static void head(int major, unsigned n) {
  out[size++] = major << 5 | 26;
  for (int shift = 24; shift >= 0; shift -= 8) out[size++] = n >> shift;
}
static void text(const char *s) {
  int n = 0;
  while (s[n]) n++;
  head(3, n);
  while (*s) out[size++] = *s++;
}
static void begin(int op, const char *name, int fields) {
  head(4, 4), head(0, call), head(0, op), text(name), head(5, fields);
}
static unsigned number(unsigned char **at) {
  unsigned n = *(*at)++ & 31;
  if (n < 24) return n;
  int width = 1 << (n - 24);
  for (n = 0; width--;) n = n << 8 | *(*at)++;
  return n;
}
static void declare(const char *kind) {
  head(5, 4), text("kind"), text(kind), text("name"), text(NAME), text("doc"), text("For tests.");
  text("args"), head(4, 1), head(5, 2), text("name"), text("size"), text("type"), text("int");
}

__attribute__((export_name("drover_receive"))) void receive(int length) {
  input(in);
  unsigned char *at = in + 1;
  call = number(&at), number(&at), number(&at), size = 0;
  switch (at[0] << 8 | at[1]) {
  case 'd' << 8 | 'e':
    begin(0, "finish", 1), text("manifest"), head(5, 2), text("plugins"), head(4, 3);
    declare("action"), declare("filter"), declare("strategy");
    text("needs"), head(5, 1), text("target"), head(4, 1), text("write");
    break;
  case 'a' << 8 | 'c':
    begin(0, "log", 2), text("level"), text("warning"), text("text"), text("about to begin");
    begin(1, "mkdir", 1), text("path"), text("made");
    break;
  case 'd' << 8 | 'o':
    begin(0, "finish", 1), text("result"), head(5, 1), text("ansible_facts"), head(5, 2);
    text("mark"), text("left"), text("ansible_connection"), text("nonsense");
    break;
  case 'f' << 8 | 'i':
    begin(0, "finish", 1), text("outputs"), head(4, 1), text("{{ 1 + 1 }} from C");
    break;
  case 'r' << 8 | 'e':
    begin(0, "advance", 2), text("hosts"), head(4, 1), head(0, 0), text("until"), text("one");
    begin(0, "finish", 0);
  }
  submit(out, size);
}
