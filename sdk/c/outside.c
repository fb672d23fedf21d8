// Lookups, inventories and callbacks.
#include "abi.h"
#include "internal.h"

const dr_value *dr_terms(void) { return dr_field("terms"); }

void dr_found(const dr_value *v) { dr__push_under(dr__current->finish, "outputs", v); }

void dr_found_secret(void) { dr_set(dr__current->finish, "secret", dr_new_bool(true)); }

void dr_list_host(const char *name, const dr_value *vars, const dr_value *groups) {
  dr__push_under(dr__current->finish, "hosts", DR_MAKE(inventory_host, .name = name, .vars = vars, .groups = groups));
}

void dr_list_group(const char *name, const dr_value *vars, const dr_value *children) {
  dr_value *group = DR_MAKE(inventory_group, .name = name, .vars = vars, .children = children);
  dr__push_under(dr__current->finish, "groups", group);
}

void dr__begin_watch(void) { dr__current->watching = true; }

// There is a listen for each batch of a run, so the call keeps nothing of it, nor of its reply.
void dr__listen(void) {
  dr__heap = &dr__scratch;
  dr__current->listening = ++dr__current->last_op;
  dr__post(dr__current->listening, dr_op("listen"));
}

void dr__heard(const uint8_t **in) {
  dr__call *c = dr__current;
  const dr_value *body = dr__decode(in);
  dr__heap = &c->arena;
  dr_abi_listen_reply reply = dr_as_listen_reply(body);
  c->listening = 0, c->watching = !reply.ended;
  dr_pass_on(body);
  for (size_t i = 0; i < dr_length(reply.events) && !c->over; i++) {
    const dr_value *e = dr_at(reply.events, i);
    c->plugin->on_event(dr_get(e, "name"), dr_as_callback_event(e).data);
  }
}
