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
  if (!c->left) c->plugin->on_events(NULL, 0);  // no report will come
}

static dr_outcome outcome_of(const dr_value *name) {
  static const char *const names[] = {"", "ok", "changed", "skipped", "failed", "unreachable", "ended"};
  dr_outcome outcome = DR_ENDED;
  while (outcome > DR_UNKNOWN && !dr_is(name, names[outcome])) outcome--;
  return outcome;
}

void dr__report(const uint8_t **in) {
  const dr_value *report = dr__decode(in), *list = dr_get(report, "events"), *halted = dr_get(report, "halted");
  dr__current->halted = !halted ? DR_NOT_HALTED : dr_is(halted, "failures") ? DR_HALTED_BY_FAILURES : DR_HALTED_BY_META;
  dr_event *events = dr_alloc(dr_length(list), sizeof *events);
  for (size_t i = 0; i < dr_length(list); i++) {
    dr_abi_host_event e = dr_as_host_event(dr_at(list, i));
    dr_outcome outcome = outcome_of(dr_get(dr_at(list, i), "outcome"));
    events[i] = (dr_event){e.host, e.done, e.step, outcome, e.millis, e.held, e.unknown};
    move(events[i].host, events[i].done ? DR_DONE : DR_PARKED);
  }
  dr__heap = &dr__current->arena;
  dr__current->plugin->on_events(events, dr_length(list));
}

// There is one of these for each step of each host, so the call keeps nothing of it.
static void advance(size_t host, dr_abi_advance m) {
  dr__heap = &dr__scratch;
  m.hosts = dr_range(host, host + 1);
  m.hold_failed = dr__current->hold_failed;
  m.hold_unreachable = dr__current->hold_unreachable;
  dr__command(dr_make_advance(m));
  dr__heap = &dr__current->arena;
  move(host, DR_RUNNING);
}

void dr_step(size_t host) { advance(host, (dr_abi_advance){.until = "one"}); }

void dr_run_to(size_t host, const dr_value *step) { advance(host, (dr_abi_advance){.until = "step", .step = step}); }

void dr_run_to_end(size_t host) { advance(host, (dr_abi_advance){.until = "end"}); }

void dr_run_to_task(size_t host, const char *name) { advance(host, (dr_abi_advance){.until = "task", .name = name}); }

void dr_run_to_tag(size_t host, const char *tag) { advance(host, (dr_abi_advance){.until = "tag", .name = tag}); }

void dr_catch_up(size_t host) { advance(host, (dr_abi_advance){.until = "caught_up"}); }

void dr_hold(bool failed, bool unreachable) {
  dr__current->hold_failed = failed;
  dr__current->hold_unreachable = unreachable;
}

void dr_fail_host(size_t host, const char *reason) {
  dr__command(DR_MAKE(fail, .hosts = dr_range(host, host + 1), .reason = reason));
  move(host, DR_RUNNING);
}

void dr_drop(size_t host, const char *reason) {
  dr__command(DR_MAKE(drop, .hosts = dr_range(host, host + 1), .reason = reason));
  if (dr_standing_of(host) == DR_PARKED) move(host, DR_RUNNING);
}

dr_halt dr_halted(void) { return dr__current->halted; }

const dr_value *dr_range(size_t from, size_t to) {
  dr_value *hosts = dr_new_list();
  for (size_t host = from; host < to; host++) dr_push(hosts, dr_new_int(host));
  return hosts;
}

dr_value *dr_run_handler(const char *name, const dr_value *hosts, bool results) {
  return DR_MAKE(run_handler, .name = name, .hosts = hosts, .results = results);
}

dr_outcome dr_handled(const dr_value *reply, size_t i) {
  return outcome_of(dr_get(dr_at(dr_get(reply, "handled"), i), "outcome"));
}

const dr_value *dr_handler_result(const dr_value *reply, size_t i) {
  return dr_get(dr_at(dr_get(reply, "handled"), i), "result");
}

void dr_decide(const char *kind, const dr_value *hosts, const char *format, ...) {
  DR__FORMATTED(text, format);
  dr__command(DR_MAKE(decide, .kind = kind, .text = text, .hosts = hosts));
}

void dr_mark(const char *as, const dr_value *hosts) { dr__command(DR_MAKE(mark, .hosts = hosts, .as = as)); }

void dr_remember(const char *key, const dr_value *v) {
  dr__command(DR_MAKE(remember, .values = dr_set(dr_new_dict(), key, v)));
}

dr_value *dr_recall(const char *key) { return DR_MAKE(recall, .keys = dr_push(dr_new_list(), dr_new_text(key))); }

dr_value *dr_query(const char *variable) {
  const dr_value *hosts = dr_range(0, dr_length(dr_hosts()));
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

void dr_stop_rolled_back(const char *format, ...) {
  DR__FORMATTED(reason, format);
  dr__command(DR_MAKE(stop, .reason = reason, .rolled_back = true));
  dr__current->over = true;
}

void dr_status(const char *format, ...) {
  DR__FORMATTED(text, format);
  dr__command(DR_MAKE(status, .text = text));
}
