// Strategies: where each host stands, and the commands that move it.
#include "abi.h"
#include "internal.h"

const dr_value *dr_hosts(void) { return dr_field("hosts"); }

size_t dr_forks(void) { return dr_int(dr_field("forks")); }

size_t dr_running(void) { return dr__current->running; }

dr_standing dr_standing_of(size_t host) {
  if (host >= dr_length(dr_hosts())) dr_panic("there is no host %zu among %zu", host, dr_length(dr_hosts()));
  return dr__current->standings[host];
}

static void move(size_t host, dr_standing to) {
  dr__call *c = dr__current;
  dr_standing from = dr_standing_of(host);
  c->running += (to == DR_RUNNING) - (from == DR_RUNNING);
  c->left += (from == DR_DONE) - (to == DR_DONE);
  c->standings[host] = to;
}

void dr__begin_rollout(void) {
  dr__call *c = dr__current;
  c->running = c->left = dr_length(dr_hosts());
  c->standings = dr_alloc(c->left, 1);
}

static dr_outcome outcome_of(const dr_value *name) {
  static const char *const names[] = {"", "ok", "changed", "skipped", "failed", "unreachable", "ended"};
  dr_outcome outcome = DR_ENDED;
  while (outcome > DR_UNKNOWN && !dr_is(name, names[outcome])) outcome--;
  return outcome;
}

void dr__report(const uint8_t **in) {
  const dr_value *list = dr_as_report(dr__decode(in)).events;
  dr_event *events = dr_alloc(dr_length(list), sizeof *events);
  for (size_t i = 0; i < dr_length(list); i++) {
    dr_abi_host_event e = dr_as_host_event(dr_at(list, i));
    events[i] = (dr_event){e.host, e.done, e.step, outcome_of(dr_get(dr_at(list, i), "outcome")), e.millis};
    move(events[i].host, events[i].done ? DR_DONE : DR_PARKED);
  }
  dr__heap = &dr__current->arena;
  dr__current->plugin->on_events(events, dr_length(list));
}

// There is one of these for each step of each host, so the call keeps nothing of it.
static void release(size_t host, const char *command, const char *key, const char *text, const dr_value *step) {
  dr__heap = &dr__scratch;
  dr_value *message = dr__push_under(dr_op(command), "hosts", dr_new_int(host));
  dr__command(dr_set(dr_set(message, key, dr_new_text(text)), "step", step));
  dr__heap = &dr__current->arena;
  move(host, DR_RUNNING);
}

void dr_step(size_t host) { release(host, "advance", "until", "one", NULL); }

void dr_run_to(size_t host, const dr_value *step) { release(host, "advance", "until", "step", step); }

void dr_run_to_end(size_t host) { release(host, "advance", "until", "end", NULL); }

void dr_fail_host(size_t host, const char *reason) { release(host, "fail", "reason", reason, NULL); }

dr_value *dr_query(const char *variable) {
  dr_value *hosts = dr_new_list();
  for (size_t host = 0; host < dr_length(dr_hosts()); host++) dr_push(hosts, dr_new_int(host));
  return DR_MAKE(query, .hosts = hosts, .names = dr_push(dr_new_list(), dr_new_text(variable)));
}

const dr_value *dr_answer(const dr_value *reply, size_t host, const char *variable) {
  return dr_get(dr_as_answer(dr_at(dr_as_query_reply(reply).answers, host)).values, variable);
}

void dr_stop(const char *format, ...) {
  DR__FORMATTED(reason, format);
  dr__command(DR_MAKE(stop, .reason = reason));
  dr__current->over = true;
}

void dr_status(const char *format, ...) {
  DR__FORMATTED(text, format);
  dr__command(DR_MAKE(status, .text = text));
}
