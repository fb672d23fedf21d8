// The current call: what a handler reads from it, sends and gives as its result.
#include "abi.h"
#include "internal.h"

#define IMPORT(name) __attribute__((import_module("drover_v1"), import_name(#name)))
IMPORT(input) void dr__input(void *to);
IMPORT(submit) void dr__submit(const void *from, size_t length);
IMPORT(helper) size_t dr__helper(const void *from, size_t length);

struct dr__pending {
  struct dr__pending *next;
  uint64_t op;
  dr_then *then;
  bool takes_errors;
};

dr__call *dr__current;
dr__arena dr__scratch;

static dr__buffer outbox = {.arena = &dr__scratch};

void dr__answer(uint64_t op, const dr_value *reply) {
  dr__call *c = dr__current;
  struct dr__pending **place = &c->pending;
  while ((*place)->op != op) place = &(*place)->next;
  struct dr__pending *p = *place;
  if (!(*place = p->next)) c->last_pending = place;
  if ((p->takes_errors || !dr_pass_on(reply)) && p->then) p->then(reply);
}

const uint8_t *dr__pending_bytes(size_t length) {
  dr__arena *heap = dr__heap;
  dr__heap = &dr__scratch;
  uint8_t *bytes = dr_alloc(length, 1);
  dr__input(bytes);
  dr__heap = heap;
  return bytes;
}

void dr_flush(void) {
  if (outbox.length) dr__submit(outbox.data, outbox.length);
  outbox.length = 0;
}

void dr__end_delivery(void) {
  dr_flush();
  outbox = (dr__buffer){.arena = &dr__scratch};
  dr__free(&dr__scratch);
}

void dr__post(uint64_t op, const dr_value *message) { dr__encode(&outbox, dr__current->id, op, message); }

void dr__command(const dr_value *message) { dr__post(0, message); }

static void start(const dr_value *op, dr_then *then, bool takes_errors) {
  dr__call *c = dr__current;
  if (c->over) return;
  struct dr__pending *p = *c->last_pending = dr_alloc(1, sizeof *p);
  *p = (struct dr__pending){NULL, ++c->last_op, then, takes_errors};
  c->last_pending = &p->next;
  dr__post(p->op, op);
}

void dr_send(const dr_value *op, dr_then *then) { start(op, then, false); }

void dr_try(const dr_value *op, dr_then *then) { start(op, then, true); }

static void connected(const dr_value *reply) { dr_set(dr__current->finish, "session", dr_get(reply, "session")); }

void dr_connect(const dr_value *op) { dr_send(op, connected); }

const dr_value *dr_helper(const dr_value *op) {
  dr__buffer message = {.arena = &dr__scratch};
  dr__encode(&message, 0, 0, op);
  const uint8_t *in = dr__pending_bytes(dr__helper(message.data, message.length));
  dr__open(&in);
  return dr__decode(&in);
}

const dr_value *dr_field(const char *name) { return dr_get(dr__current->start, name); }

const dr_value *dr_arg(const char *name) {
  const dr_value *v = dr_get(dr_field("args"), name), *declaration = dr__current->plugin->declaration;
  if (v || dr_bool(dr_get(declaration, "open"))) return v;
  const dr_value *declared = dr_get(declaration, "args");
  for (size_t i = 0; i < dr_length(declared); i++) {
    if (dr_is(dr_get(dr_at(declared, i), "name"), name)) return NULL;
  }
  dr_panic("the argument \"%s\" was not declared", name);
}

bool dr_checking(void) { return dr_bool(dr_field("check")); }

void *dr_state(size_t size) {
  if (!dr__current->state) dr__current->state = dr_alloc(1, size);
  return dr__current->state;
}

void dr_result(const char *key, const dr_value *v) {
  dr_value *result = (dr_value *)dr_get(dr__current->finish, "result");
  dr_set(dr__current->finish, "result", dr_set(result ? result : dr_new_dict(), key, v));
}

void dr_changed(void) { dr_result("changed", dr_new_bool(true)); }

// The first error is the cause, so it stays.
static void fail_with(const dr_value *error) {
  if (!dr_get(dr__current->finish, "error")) dr_set(dr__current->finish, "error", error);
  dr__current->over = true;
}

void dr_fail(const char *remedy, const char *format, ...) {
  DR__FORMATTED(message, format);
  fail_with(DR_MAKE(error, .message = message, .remedy = remedy));
}

const dr_value *dr_error(const dr_value *reply) { return dr_get(reply, "error"); }

bool dr_pass_on(const dr_value *reply) {
  if (dr_error(reply)) fail_with(dr_error(reply));
  return dr_error(reply);
}

void dr_log(dr_level level, const char *format, ...) {
  static const char *const levels[] = {DR_ABI_LEVEL_DETAIL, DR_ABI_LEVEL_NOTICE, DR_ABI_LEVEL_WARNING};
  DR__FORMATTED(text, format);
  dr__command(DR_MAKE(log, .level = levels[level], .text = text));
}
