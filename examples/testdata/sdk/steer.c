// Takes one host of each batch through all that a strategy can do beyond moving it.
#include "abi.h"
#include "drover.h"

typedef struct {
  int reports;
  long long seen, east;
  size_t steps;
  const char *next;
} steer;

static steer *state(void) { return dr_state(sizeof(steer)); }

static void recalled(const dr_value *reply) { state()->seen = dr_int(dr_get(dr_get(reply, "values"), "seen")); }
static void timed(const dr_value *reply) { state()->east = dr_as_now_reply(reply).offset; }
static void outlined(const dr_value *reply) { state()->steps = dr_length(dr_as_outline_reply(reply).steps); }

static void surveyed(const dr_value *reply) {
  state()->next = dr_as_step_info(dr_as_standing(dr_at(dr_as_survey_reply(reply).standings, 0)).next).name;
}

static void looked(const dr_value *reply) {
  steer *s = state();
  dr_remember("seen", dr_new_int(s->seen + 1));
  dr_decide("look", dr_range(0, 1), "%d/%d seen=%lld next=%s steps=%zu east=%lld said=%s",
            (int)dr_int(dr_field("batch")), (int)dr_int(dr_field("batches")), s->seen, s->next, s->steps, s->east,
            dr_text(dr_get(dr_handler_result(reply, 0), "stdout")));
  dr_mark("looked at", dr_range(0, 1));
  dr_hold(true, false);
  dr_run_to_end(0);
}

static void mended(const dr_value *reply) {
  if (dr_handled(reply, 0) == DR_CHANGED) dr_run_to_end(0);
  else dr_fail_host(0, "it cannot be mended");
}

static void undone(const dr_value *reply) {
  (void)reply;
  dr_stop_rolled_back("halted");
}

static void on_events(const dr_event *events, size_t count) {
  const char *handler = dr_text(dr_arg("handler"));
  int reports = ++state()->reports;
  if (count == 0) {
    dr_send(dr_run_handler(handler, NULL, false), NULL);
  } else if (dr_halted() == DR_HALTED_BY_FAILURES) {
    dr_send(dr_run_handler("Undo", dr_range(0, 1 + dr_int(dr_field("earlier"))), false), undone);
  } else if (events->done) {
    if (events->outcome == DR_OK && dr_int(dr_field("later")) == 0) dr_drop(0, "it was the last");
  } else if (events->held) {
    dr_send(dr_run_handler("Mend", dr_range(0, 1), false), mended);
  } else if (reports == 1) {
    dr_catch_up(0);
  } else if (reports == 2) {
    dr_run_to_tag(0, "risky");
  } else if (reports == 3) {
    dr_run_to_task(0, "Second");
  } else {
    dr_send(dr_recall("seen"), recalled);
    dr_send(DR_MAKE(survey, .hosts = dr_range(0, 1)), surveyed);
    dr_send(DR_MAKE(now, .zone = "Asia/Tokyo"), timed);
    dr_send(dr_op("outline"), outlined);
    dr_send(dr_run_handler(handler, dr_range(0, 1), true), looked);
  }
}

void dr_setup(void) {
  dr_value *strategy = dr_strategy("steer", on_events, "Steers.");
  dr_vets(strategy);
  dr_winds_up(strategy);
  dr_granted(dr_required(dr_declare(strategy, "handler", "str", "The one to run.")), DR_HANDLERS);
}
