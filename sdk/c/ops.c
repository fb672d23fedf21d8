// The common operations, and their replies.
#include "abi.h"
#include "internal.h"

static const dr_value *content_of(const dr_value *v) {
  return dr_kind_of(v) == DR_HANDLE ? DR_MAKE(content, .handle = v) : DR_MAKE(content, .data = v);
}

dr_value *dr_stat(const char *path) { return DR_MAKE(stat, .path = path); }

dr_value *dr_read(const char *path) { return DR_MAKE(read, .path = path); }

dr_value *dr_write(const char *path, const dr_value *content) {
  return DR_MAKE(write, .path = path, .content = content_of(content));
}

dr_value *dr_mkdir(const char *path) { return DR_MAKE(mkdir, .path = path); }

dr_value *dr_remove(const char *path) { return DR_MAKE(remove, .path = path); }

dr_value *dr_exec(const char *const *argv) { return DR_MAKE(exec, .argv = dr_new_texts(argv)); }

dr_value *dr_sleep(int64_t millis) { return DR_MAKE(sleep, .for_ = millis); }

dr_value *dr_secret(const char *name) { return DR_MAKE(secret, .name = name); }

dr_value *dr_http(const char *method, const char *url) { return DR_MAKE(http, .method = method, .url = url); }

dr_value *dr_header(dr_value *http, const char *name, const char *value, const dr_value *secret) {
  return dr__push_under(http, "headers", DR_MAKE(header, .name = name, .value = value, .secret = secret));
}

dr_value *dr_body(dr_value *http, const dr_value *content) { return dr_set(http, "body", content_of(content)); }

dr_value *dr_ask(const char *name, const char *question) { return DR_MAKE(ask, .name = name, .question = question); }

dr_value *dr_open_process(const char *const *argv) { return DR_MAKE(open_process, .argv = dr_new_texts(argv)); }

dr_value *dr_open_local(void) { return DR_MAKE(open_local, .dir = NULL); }

dr_entry dr_entry_of(const dr_value *reply) {
  const dr_value *found = dr_as_stat_reply(reply).entry;
  dr_abi_entry e = dr_as_entry(found);
  return (dr_entry){
      .exists = found && !dr_is(dr_get(found, "kind"), DR_ABI_FILE_KIND_ABSENT),
      .kind = e.kind,
      .owner = e.owner,
      .group = e.group,
      .link_target = e.link_target,
      .checksum = e.checksum,
      .mode = e.mode,
      .size = e.size,
      .modified = e.modified,
  };
}

// The host leaves out a field that is empty, but a result should have "" rather than null.
static const dr_value *or_empty(const dr_value *text) { return text ? text : dr_new_text(""); }

dr_output dr_output_of(const dr_value *reply) {
  dr_abi_run_reply r = dr_as_run_reply(reply);
  return (dr_output){r.status, or_empty(r.stdout_), or_empty(r.stderr_)};
}

dr_response dr_response_of(const dr_value *reply) {
  dr_abi_http_reply r = dr_as_http_reply(reply);
  return (dr_response){r.status, or_empty(r.data)};
}
