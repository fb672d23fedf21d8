// Uses what the examples leave out of the SDK. probe.rs gives the same answers.
#include "drover.h"

static const char *in_dir(const char *name) { return dr_format("%s/%s", dr_text(dr_arg("dir")), name); }

static void described(const dr_value *reply) {
  dr_entry e = dr_entry_of(reply);
  dr_result("entry", dr_new_text(dr_format("%s %lld %lld", e.exists ? e.kind : "", e.mode, e.size)));
}

static void loaded(const dr_value *reply) {
  dr_value *hash = dr_set(dr_set(dr_op("hash"), "algorithm", dr_new_text("md5")), "data", dr_get(reply, "data"));
  dr_result("md5", dr_get(dr_helper(hash), "hex"));
}

static void ran(const dr_value *reply) {
  dr_output output = dr_output_of(reply);
  dr_result("status", dr_new_int(output.status));
  dr_result("out", output.out);
  dr_result("err", output.err);
}

static void answered(const dr_value *reply) {
  dr_response response = dr_response_of(reply);
  dr_result("http", dr_new_text(dr_format("%d %s", response.status, dr_text(response.data))));
}

static void post(const dr_value *reply) {
  dr_value *http = dr_body(dr_http("POST", dr_text(dr_arg("url"))), dr_new_text("body"));
  dr_send(dr_header(http, "X-Note", "is ", dr_get(reply, "handle")), answered);
}

static void globbed(const dr_value *reply) { dr_result("paths", dr_get(reply, "paths")); }

static void probe(void) {
  dr_result("ports", dr_arg("ports"));
  if (dr_is(dr_arg("mode"), "panic")) dr_panic("out of %d cheeses", -3);
  if (dr_is(dr_arg("mode"), "fail")) {
    dr_send(dr_read(in_dir("missing")), loaded);
    return;
  }
  dr_log(DR_WARNING, "probing %s", dr_text(dr_field("host")));
  dr_send(dr_secret("NOTE"), post);
  dr_flush();
  dr_send(dr_mkdir(dr_text(dr_arg("dir"))), NULL);
  dr_value *attrs = dr_set(dr_new_dict(), "mode", dr_new_int(0640));
  dr_send(dr_set(dr_write(in_dir("file"), dr_new_bytes("\377\0data", 6)), "attrs", attrs), NULL);
  dr_send(dr_stat(in_dir("file")), described);
  dr_send(dr_sleep(20), NULL);
  dr_send(dr_read(in_dir("file")), loaded);
  dr_send(dr_exec((const char *[]){"sh", "-c", "printf out; exit 3", NULL}), ran);
  dr_send(dr_set(dr_op("glob"), "pattern", dr_new_text(in_dir("*"))), globbed);
  dr_send(dr_remove(in_dir("file")), NULL);
}

static const dr_value *echo(const dr_value *input) {
  return dr_kind_of(input) == DR_FLOAT ? dr_new_float(dr_float(input)) : input;
}

static void asked(const dr_value *reply) {
  if (dr_bool(dr_get(reply, "approved"))) {
    dr_run_to_end(0);
    dr_run_to_end(1);
  } else {
    dr_stop("no go");
  }
}

static void queried(const dr_value *reply) {
  dr_status("%s is %s", dr_text(dr_at(dr_hosts(), 1)), dr_text(dr_answer(reply, 1, "colour")));
  dr_send(dr_ask("go", "Go?"), asked);
}

// Moves host 0 by one step, then host 1 to where that stands, then fails host 1, and asks.
static void steps(const dr_event *events, size_t count) {
  int reports = ++*(int *)dr_state(sizeof(int));
  if (reports == 1) dr_step(0);
  if (reports == 2) dr_run_to(1, events[count - 1].step);
  if (reports == 3) dr_fail_host(1, "told to");
  if (reports == 4) dr_send(dr_query("colour"), queried);
}

static void here(void) { dr_connect(dr_open_local()); }

void dr_setup(void) {
  dr_value *action = dr_set(dr_action("probe", probe, ""), "aliases", dr_new_texts((const char *[]){"sonde", NULL}));
  dr_set(dr_declare(action, "legacy", "raw", ""), "refused", dr_new_text("it is gone"));
  dr_required(dr_declare(action, "dir", "str", ""));
  dr_declare(action, "url", "str", "");
  dr_value *mode = dr_default(dr_declare(action, "mode", "str", ""), dr_new_text("work"));
  dr_choice(dr_choice(dr_choice(mode, dr_new_text("work")), dr_new_text("panic")), dr_new_text("fail"));
  dr_elements(dr_declare(action, "ports", "list", ""), "int");
  dr_module("probe", "1.2.3");
  dr_value *confined = dr_action("confined", probe, "");
  dr_plugin_needs(confined, DR_PATHS, "/etc/app/**");
  dr_returns_secret(confined, "token", "");
  dr_needs_command(confined, (const char *[]){"app", "*", NULL});
  dr_filter("echo", echo, "");
  dr_strategy("steps", steps, "");
  dr_connection("here", here, "");
}
