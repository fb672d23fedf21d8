// The plugins of a module, and its manifest.
#include "abi.h"
#include "internal.h"

static dr__plugin *plugins;
static dr_value *manifest, *needs;

const dr_value *dr__manifest(void) {
  static dr__arena forever;
  if (!manifest) {
    dr__heap = &forever;
    needs = dr_new_dict();
    manifest = dr_set(dr_new_dict(), "needs", needs);
    dr_setup();
  }
  return manifest;
}

const dr__plugin *dr__find(const dr_value *kind, const dr_value *name) {
  const dr__plugin *p = plugins;
  for (; p; p = p->next) {
    if (dr_is(dr_get(p->declaration, "kind"), dr_text(kind)) && dr_is(dr_get(p->declaration, "name"), dr_text(name))) {
      break;
    }
  }
  return p;
}

static dr_value *add(const char *kind, const char *name, const char *doc, dr__plugin plugin) {
  dr_value *declaration = DR_MAKE(declaration, .kind = kind, .name = name, .doc = doc);
  dr__push_under(manifest, "plugins", declaration);
  plugin.declaration = declaration, plugin.next = plugins;
  plugins = dr_alloc(1, sizeof plugin);
  *plugins = plugin;
  return declaration;
}

dr_value *dr_action(const char *name, dr_handler *run, const char *doc) {
  return add(DR_ABI_KIND_ACTION, name, doc, (dr__plugin){.run = run});
}

dr_value *dr_strategy(const char *name, dr_event_handler *on_events, const char *doc) {
  return add(DR_ABI_KIND_STRATEGY, name, doc, (dr__plugin){.run = dr__begin_rollout, .on_events = on_events});
}

dr_value *dr_connection(const char *name, dr_handler *connect, const char *doc) {
  return add(DR_ABI_KIND_CONNECTION, name, doc, (dr__plugin){.run = connect});
}

static void apply_to_each(void) {
  const dr_value *inputs = dr_field("inputs");
  dr_value *outputs = dr_new_list();
  for (size_t i = 0; i < dr_length(inputs) && !dr__current->over; i++) {
    dr_push(outputs, dr__current->plugin->apply(dr_at(inputs, i)));
  }
  dr_set(dr__current->finish, "outputs", outputs);
}

dr_value *dr_filter(const char *name, dr_mapper *apply, const char *doc) {
  return add(DR_ABI_KIND_FILTER, name, doc, (dr__plugin){.run = apply_to_each, .apply = apply});
}

dr_value *dr_lookup(const char *name, dr_handler *find, const char *doc) {
  return add(DR_ABI_KIND_LOOKUP, name, doc, (dr__plugin){.run = find});
}

dr_value *dr_inventory(const char *name, dr_handler *list, const char *doc) {
  return add(DR_ABI_KIND_INVENTORY, name, doc, (dr__plugin){.run = list});
}

dr_value *dr_callback(const char *name, dr_listener *on_event, const char *doc) {
  return add(DR_ABI_KIND_CALLBACK, name, doc, (dr__plugin){.run = dr__begin_watch, .on_event = on_event});
}

dr_value *dr_wants(dr_value *callback, const char *event) {
  return dr__push_under(callback, "events", dr_new_text(event));
}

void dr_check_mode(dr_value *action) { dr_set(action, "check_mode", dr_new_bool(true)); }

void dr_sliceable(dr_value *strategy) { dr_set(strategy, "sliceable", dr_new_bool(true)); }

void dr_lockstep(dr_value *strategy) { dr_set(strategy, "lockstep", dr_new_bool(true)); }

void dr_vets(dr_value *strategy) { dr_set(strategy, "vets", dr_new_bool(true)); }

void dr_winds_up(dr_value *strategy) { dr_set(strategy, "winds_up", dr_new_bool(true)); }

dr_value *dr_declare(dr_value *plugin, const char *name, const char *type, const char *doc) {
  dr_value *arg = DR_MAKE(arg, .name = name, .type = type, .doc = doc);
  dr__push_under(plugin, "args", arg);
  return arg;
}

dr_value *dr_required(dr_value *arg) { return dr_set(arg, "required", dr_new_bool(true)); }

dr_value *dr_default(dr_value *arg, const dr_value *v) { return dr_set(arg, "default", v); }

dr_value *dr_choice(dr_value *arg, const dr_value *v) { return dr__push_under(arg, "choices", v); }

dr_value *dr_elements(dr_value *arg, const char *type) { return dr_set(arg, "elements", dr_new_text(type)); }

dr_value *dr_no_log(dr_value *arg) { return dr_set(arg, "no_log", dr_new_bool(true)); }

dr_value *dr_from(dr_value *arg, const char *variable) {
  return dr__push_under(arg, "variables", dr_new_text(variable));
}

static const char *const grant_keys[] = {"target",  "variables", "facts",    "http", "programs",
                                         "folders", "secrets",   "sessions", "check", "paths", "handlers"};

void dr_needs(dr_grant grant, const char *item) { dr__push_under(needs, grant_keys[grant], dr_new_text(item)); }

void dr_needs_nothing(dr_value *plugin) { dr_set(plugin, "needs", dr_new_dict()); }

void dr_plugin_needs(dr_value *plugin, dr_grant grant, const char *item) {
  if (!dr_get(plugin, "needs")) dr_needs_nothing(plugin);
  dr__push_under((dr_value *)dr_get(plugin, "needs"), grant_keys[grant], dr_new_text(item));
}

void dr_needs_command(dr_value *action, const char *const *argv) {
  dr_value *command = dr_new_list();
  while (*argv) dr_push(command, dr_new_text(*argv++));
  if (!dr_get(action, "needs")) dr_needs_nothing(action);
  dr__push_under((dr_value *)dr_get(action, "needs"), "commands", command);
}

void dr_returns_secret(dr_value *action, const char *name, const char *doc) {
  dr__push_under(action, "returns", DR_MAKE(return, .name = name, .doc = doc, .secret = true));
}

void dr_module(const char *name, const char *version) {
  dr_set(dr_set(manifest, "name", dr_new_text(name)), "version", dr_new_text(version));
}

dr_value *dr_granted(dr_value *arg, dr_grant grant) { return dr_set(arg, "grant", dr_new_text(grant_keys[grant])); }
