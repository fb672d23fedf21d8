// The way in from the host: each message begins a call, or goes to the one that waits for it.
#include "internal.h"

// The calls that wait for the host, by id.
static dr__call *waiting[256];

static dr__call **place_of(uint64_t id) {
  dr__call **place = &waiting[id % (sizeof waiting / sizeof *waiting)];
  while (*place && (*place)->id != id) place = &(*place)->next;
  return place;
}

static void forget(void) {
  dr__arena arena = dr__current->arena;  // which holds the call itself
  *place_of(dr__current->id) = dr__current->next;
  dr__current = NULL;
  dr__free(&arena);
}

static void begin(dr__envelope e, const uint8_t **in) {
  dr__arena arena = NULL;
  dr__heap = &arena;
  dr__call *c = dr__current = *place_of(e.call) = dr_alloc(1, sizeof *c);
  c->id = e.call, c->arena = arena, c->last_pending = &c->pending;
  dr__heap = &c->arena;
  c->start = dr__decode(in);
  c->finish = dr_op("finish");
  if (dr_is(e.name, "describe")) {
    dr_set(c->finish, "manifest", dr__manifest());
  } else if (dr_kind_of(dr_field("plugin")) == DR_TEXT && (c->plugin = dr__find(e.name, dr_field("plugin")))) {
    c->plugin->run();
  } else {
    forget();  // a message from a later host
  }
}

static void handle(const uint8_t **in) {
  dr__heap = &dr__scratch;
  dr__envelope e = dr__open(in);
  dr__call *c = dr__current = *place_of(e.call);
  if (!c) {
    begin(e, in);
  } else if (dr_is(e.name, "done") && !c->over && e.op == c->listening) {
    dr__heard(in);
  } else if (dr_is(e.name, "done") && !c->over) {
    dr__heap = &c->arena;
    dr__answer(e.op, dr__decode(in));
  } else if (dr_is(e.name, "report") && !c->over) {
    dr__report(in);
  } else {
    dr__decode(in);
    if (dr_is(e.name, "cancel")) forget();
  }
}

__attribute__((export_name("drover_receive"))) void dr__receive(size_t length) {
  const uint8_t *in = dr__pending_bytes(length), *end = in + length;
  dr__manifest();
  while (in < end) handle(&in);
  dr__call *c = dr__current;
  if (c && c->watching && !c->over) {
    if (!c->pending && !c->listening) dr__listen();
  } else if (c && (c->over || (!c->pending && !c->left))) {
    dr__command(c->finish);
    forget();
  }
  dr__end_delivery();
}
