// A strategy that starts the slowest hosts first, so that when there are more hosts than forks the
// play does not end with one straggler. It learns which are slow from a host variable, or else by
// timing every host's first step, which is usually the gathering of facts.
#include "drover.h"

typedef struct {
  enum { NEW, QUERYING, TIMING, RUNNING } phase;
  size_t hosts, started;
  double *cost;   // by host
  size_t *order;  // the slowest first
} Plan;

static Plan *plan(void) { return dr_state(sizeof(Plan)); }

static bool before(const Plan *p, size_t a, size_t b) {
  return p->cost[a] != p->cost[b] ? p->cost[a] > p->cost[b] : a < b;
}

// Shell's sort.
static void sort(Plan *p) {
  for (size_t gap = p->hosts / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
    for (size_t i = gap; i < p->hosts; i++) {
      size_t host = p->order[i], j = i;
      for (; j >= gap && before(p, host, p->order[j - gap]); j -= gap) p->order[j] = p->order[j - gap];
      p->order[j] = host;
    }
  }
}

// Keeps to forks, since time in the host's queue would count as the host's own.
static void fill(Plan *p, void (*advance)(size_t host)) {
  for (; p->started < p->hosts && dr_running() < dr_forks(); p->started++) {
    if (dr_standing_of(p->order[p->started]) == DR_PARKED) advance(p->order[p->started]);
  }
}

static void launch(Plan *p) {
  sort(p);
  p->phase = RUNNING, p->started = 0;
  dr_status("the slowest is %s", dr_text(dr_at(dr_hosts(), p->order[0])));
  fill(p, dr_run_to_end);
}

static void queried(const dr_value *reply) {
  Plan *p = plan();
  const char *variable = dr_text(dr_arg("variable"));
  for (size_t host = 0; host < p->hosts; host++) {
    const dr_value *cost = dr_answer(reply, host, variable);
    if (dr_kind_of(cost) != DR_INT && dr_kind_of(cost) != DR_FLOAT) {
      dr_fail("set it for every host of the play", "%s of %s is not a number", variable,
              dr_text(dr_at(dr_hosts(), host)));
      return;
    }
    p->cost[host] = dr_float(cost);
  }
  launch(p);
}

static void begin(Plan *p) {
  p->hosts = dr_length(dr_hosts());
  p->cost = dr_alloc(p->hosts, sizeof *p->cost);
  p->order = dr_alloc(p->hosts, sizeof *p->order);
  for (size_t host = 0; host < p->hosts; host++) p->order[host] = host;
  p->phase = dr_arg("variable") ? QUERYING : TIMING;
  if (p->phase == QUERYING) dr_send(dr_query(dr_text(dr_arg("variable"))), queried);
}

static void on_events(const dr_event *events, size_t count) {
  Plan *p = plan();
  if (p->phase == NEW) begin(p);
  if (p->phase == RUNNING) fill(p, dr_run_to_end);
  if (p->phase == TIMING) {
    for (size_t i = 0; i < count; i++) p->cost[events[i].host] = events[i].millis;
    fill(p, dr_step);
    if (dr_running() == 0) launch(p);
  }
}

void dr_setup(void) {
  dr_value *slowest = dr_strategy("slowest", on_events, "Starts the slowest hosts first.");
  dr_granted(dr_declare(slowest, "variable", "str", "The host variable with the time that a host is expected to take."),
             DR_VARIABLES);
  dr_sliceable(slowest);
  dr_needs_nothing(slowest);
  dr_needs(DR_VARIABLES, "expected_seconds");
}
