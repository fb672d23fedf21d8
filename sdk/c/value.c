// Making and reading values.
#include "internal.h"

dr_kind dr_kind_of(const dr_value *v) { return v ? v->kind : DR_NULL; }

// Reports whether v is of a kind rather than null.
static bool expect(const dr_value *v, dr_kind kind) {
  static const char *const names[] = {"null", "a boolean", "an integer", "a float",
                                      "text", "a list",    "a dict",     "a handle"};
  if (v && v->kind != kind) dr_panic("expected %s, not %s", names[kind], names[v->kind]);
  return v;
}

bool dr_bool(const dr_value *v) { return expect(v, DR_BOOL) && v->n; }

int64_t dr_int(const dr_value *v) { return expect(v, DR_INT) ? v->n : 0; }

double dr_float(const dr_value *v) {
  if (dr_kind_of(v) == DR_INT) return v->n;
  return expect(v, DR_FLOAT) ? v->real : 0;
}

const char *dr_text(const dr_value *v) { return expect(v, DR_TEXT) ? v->text : ""; }

size_t dr_length(const dr_value *v) {
  if (dr_kind_of(v) == DR_DICT) return v->length / 2;
  return dr_kind_of(v) == DR_TEXT || expect(v, DR_LIST) ? v->length : 0;
}

static void expect_item(const dr_value *v, dr_kind kind, size_t i) {
  expect(v, kind);
  if (i >= dr_length(v)) dr_panic("there is no item %zu among %zu", i, dr_length(v));
}

const dr_value *dr_at(const dr_value *v, size_t i) {
  bool dict = dr_kind_of(v) == DR_DICT;
  expect_item(v, dict ? DR_DICT : DR_LIST, i);
  return v->items[dict ? 2 * i + 1 : i];
}

const dr_value *dr_key(const dr_value *dict, size_t i) {
  expect_item(dict, DR_DICT, i);
  return dict->items[2 * i];
}

bool dr_is(const dr_value *v, const char *text) {
  if (dr_kind_of(v) != DR_TEXT) return false;
  size_t i = 0;
  while (text[i] && text[i] == v->text[i]) i++;
  return !text[i] && i == v->length;
}

int dr_compare(const dr_value *a, const dr_value *b) {
  const char *x = dr_text(a), *y = dr_text(b);
  size_t m = dr_length(a), n = dr_length(b);
  for (size_t i = 0; i < m && i < n; i++) {
    if (x[i] != y[i]) return (uint8_t)x[i] - (uint8_t)y[i];
  }
  return (m > n) - (m < n);
}

static const dr_value **slot(const dr_value *dict, const char *key) {
  for (size_t i = 0; expect(dict, DR_DICT) && i < dict->length; i += 2) {
    if (dr_is(dict->items[i], key)) return &dict->items[i + 1];
  }
  return NULL;
}

const dr_value *dr_get(const dr_value *dict, const char *key) {
  const dr_value **found = slot(dict, key);
  return found ? *found : NULL;
}

dr_value *dr__new(dr_kind kind) {
  dr_value *v = dr_alloc(1, sizeof *v);
  v->kind = kind;
  return v;
}

const dr_value *dr_new_bool(bool b) {
  static const dr_value both[] = {{.kind = DR_BOOL}, {.kind = DR_BOOL, .n = 1}};
  return &both[b];
}

const dr_value *dr_new_int(int64_t n) {
  dr_value *v = dr__new(DR_INT);
  v->n = n;
  return v;
}

const dr_value *dr_new_float(double n) {
  dr_value *v = dr__new(DR_FLOAT);
  v->real = n;
  return v;
}

const dr_value *dr_new_bytes(const void *data, size_t length) {
  dr_value *v = dr__new(DR_TEXT);
  char *text = dr_alloc(length + 1, 1);
  if (length) __builtin_memcpy(text, data, length);
  v->text = text, v->length = length;
  return v;
}

const dr_value *dr_new_text(const char *text) { return dr_new_bytes(text, dr__strlen(text)); }

const dr_value *dr_new_texts(const char *const *texts) {
  dr_value *list = dr_new_list();
  while (*texts) dr_push(list, dr_new_text(*texts++));
  return list;
}

dr_value *dr_new_list(void) { return dr__new(DR_LIST); }

dr_value *dr_new_dict(void) { return dr__new(DR_DICT); }

dr_value *dr_op(const char *name) {
  dr_value *op = dr_new_dict();
  op->op = dr_text(dr_new_text(name));
  return op;
}

void dr__append(dr_value *container, const dr_value *item) {
  if (container->length == container->capacity) {
    container->capacity = 2 * container->capacity + 4;
    const dr_value **items = dr_alloc(container->capacity, sizeof *items);
    for (size_t i = 0; i < container->length; i++) items[i] = container->items[i];
    container->items = items;
  }
  container->items[container->length++] = item;
}

dr_value *dr_push(dr_value *list, const dr_value *item) {
  if (!expect(list, DR_LIST)) dr_panic("dr_push needs a list, not null");
  dr__append(list, item);
  return list;
}

dr_value *dr_set(dr_value *dict, const char *key, const dr_value *v) {
  if (!dict) dr_panic("dr_set needs a dict, not null");
  const dr_value **found = slot(dict, key);
  if (found) {
    *found = v;
  } else {
    dr__append(dict, dr_new_text(key));
    dr__append(dict, v);
  }
  return dict;
}

dr_value *dr__push_under(dr_value *dict, const char *key, const dr_value *item) {
  dr_value *list = (dr_value *)dr_get(dict, key);
  return dr_set(dict, key, dr_push(list ? list : dr_new_list(), item));
}
