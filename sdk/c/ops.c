// The common operations, and their replies.
#include "internal.h"

dr_value *dr_op(const char *name) {
  dr_value *op = dr_new_dict();
  op->op = dr_text(dr_new_text(name));
  return op;
}

static dr_value *with(dr_value *op, const char *key, const char *text) { return dr_set(op, key, dr_new_text(text)); }

static const dr_value *content_of(const dr_value *v) {
  return dr_set(dr_new_dict(), dr_kind_of(v) == DR_HANDLE ? "handle" : "data", v);
}

dr_value *dr_stat(const char *path) { return with(dr_op("stat"), "path", path); }

dr_value *dr_read(const char *path) { return with(dr_op("read"), "path", path); }

dr_value *dr_write(const char *path, const dr_value *content) {
  return dr_set(with(dr_op("write"), "path", path), "content", content_of(content));
}

dr_value *dr_mkdir(const char *path) { return with(dr_op("mkdir"), "path", path); }

dr_value *dr_remove(const char *path) { return with(dr_op("remove"), "path", path); }

dr_value *dr_exec(const char *const *argv) { return dr_set(dr_op("exec"), "argv", dr_new_texts(argv)); }

dr_value *dr_sleep(int64_t millis) { return dr_set(dr_op("sleep"), "for", dr_new_int(millis)); }

dr_value *dr_secret(const char *name) { return with(dr_op("secret"), "name", name); }

dr_value *dr_http(const char *method, const char *url) {
  return with(with(dr_op("http"), "method", method), "url", url);
}

dr_value *dr_header(dr_value *http, const char *name, const char *value, const dr_value *secret) {
  dr_value *header = with(with(dr_new_dict(), "name", name), "value", value);
  return dr__push_under(http, "headers", dr_set(header, "secret", secret));
}

dr_value *dr_body(dr_value *http, const dr_value *content) { return dr_set(http, "body", content_of(content)); }

dr_value *dr_ask(const char *name, const char *question) {
  return with(with(dr_op("ask"), "name", name), "question", question);
}

dr_value *dr_open_process(const char *const *argv) { return dr_set(dr_op("open_process"), "argv", dr_new_texts(argv)); }

dr_value *dr_open_local(void) { return dr_op("open_local"); }

dr_entry dr_entry_of(const dr_value *reply) {
  const dr_value *e = dr_get(reply, "entry");
  return (dr_entry){
      .exists = e && !dr_is(dr_get(e, "kind"), "absent"),
      .kind = dr_text(dr_get(e, "kind")),
      .owner = dr_text(dr_get(e, "owner")),
      .group = dr_text(dr_get(e, "group")),
      .link_target = dr_text(dr_get(e, "link_target")),
      .checksum = dr_text(dr_get(e, "checksum")),
      .mode = dr_int(dr_get(e, "mode")),
      .size = dr_int(dr_get(e, "size")),
      .modified = dr_int(dr_get(e, "modified")),
  };
}

// The host leaves out a field that is empty, but a result should have "" rather than null.
static const dr_value *text_at(const dr_value *reply, const char *key) {
  const dr_value *v = dr_get(reply, key);
  return v ? v : dr_new_text("");
}

dr_output dr_output_of(const dr_value *reply) {
  return (dr_output){dr_int(dr_get(reply, "status")), text_at(reply, "stdout"), text_at(reply, "stderr")};
}

dr_response dr_response_of(const dr_value *reply) {
  return (dr_response){dr_int(dr_get(reply, "status")), text_at(reply, "data")};
}
