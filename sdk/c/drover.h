// Write drover plugins in C, or in a language that can import a C header. It needs no libc:
//
//   clang --target=wasm32 -O2 -ffreestanding -nostdlib -mbulk-memory
//     -Wl,--no-entry,--stack-first,-z,stack-size=1048576 -I sdk -o NAME.wasm NAME.c sdk/*.c
//
// Define dr_setup, which declares the plugins. A plugin is a handler. It may send operations, each
// with a handler for its reply, and its call finishes when nothing is left to wait for. Many calls
// take turns on one instance, so keep a call's data in dr_state, never in a global.
//
// Nothing is freed by hand. What the SDK returns lasts until the call finishes, except
// events, which last until their handler returns. So a call that never finishes, as when a
// connection carries its own session, grows until it passes the memory limit.
#ifndef DROVER_H
#define DROVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These formats know %s, %d, %zu, %lld and %%.
#define DR_FORMAT(n) __attribute__((format(printf, n, n + 1)))

// Values

// Any value of a playbook. NULL is null.
typedef struct dr_value dr_value;

typedef enum { DR_NULL, DR_BOOL, DR_INT, DR_FLOAT, DR_TEXT, DR_LIST, DR_DICT, DR_HANDLE } dr_kind;

dr_kind dr_kind_of(const dr_value *v);

// These read null as zero or empty, and panic at a value of another kind.
bool dr_bool(const dr_value *v);
int64_t dr_int(const dr_value *v);
double dr_float(const dr_value *v);      // of an integer too
const char *dr_text(const dr_value *v);  // ends in a zero byte, but may hold others: see dr_length
size_t dr_length(const dr_value *v);     // of text, a list or a dict
const dr_value *dr_at(const dr_value *v, size_t i);  // a list's item, or a dict's value
const dr_value *dr_key(const dr_value *dict, size_t i);
const dr_value *dr_get(const dr_value *dict, const char *key);  // NULL if it is absent

// Reports whether v is exactly this text.
bool dr_is(const dr_value *v, const char *text);
// Orders two texts, such as steps, by their bytes: negative, zero or positive.
int dr_compare(const dr_value *a, const dr_value *b);

const dr_value *dr_new_bool(bool b);
const dr_value *dr_new_int(int64_t n);
const dr_value *dr_new_float(double n);
const dr_value *dr_new_text(const char *text);
const dr_value *dr_new_bytes(const void *data, size_t length);
const dr_value *dr_new_texts(const char *const *texts);  // a list, up to the first NULL
dr_value *dr_new_list(void);
dr_value *dr_new_dict(void);

// These return their first argument.
dr_value *dr_push(dr_value *list, const dr_value *item);
dr_value *dr_set(dr_value *dict, const char *key, const dr_value *v);

// Declarations

typedef void dr_handler(void);
typedef const dr_value *dr_mapper(const dr_value *input);

typedef enum { DR_UNKNOWN, DR_OK, DR_CHANGED, DR_SKIPPED, DR_FAILED, DR_UNREACHABLE, DR_ENDED } dr_outcome;

// A host has parked, or is done.
typedef struct {
  size_t host;           // an index into dr_hosts
  bool done;             // it has left the play; this may also happen while it is parked
  const dr_value *step;  // opaque text; dr_compare gives the play's order
  dr_outcome outcome;    // of its last step, or if done of its play
  int64_t millis;        // since it was advanced
  bool held;             // its step went wrong: advance it to try again, or fail it to let that stand
  bool unknown;          // a held host's action had been sent, so it may have been carried out
} dr_event;

// Runs whenever hosts have parked or are done; the first time, that is all of them. It must leave a
// host running or an operation pending, unless no host is left or it stops the rollout.
typedef void dr_event_handler(const dr_event *events, size_t count);

// Runs for each event of a run, with its name and its other fields, which last until it returns.
// The last is "end".
typedef void dr_listener(const dr_value *name, const dr_value *data);

// You define this. It runs once, and makes the declarations below.
void dr_setup(void);

// Each returns its declaration, in which dr_set can put any other field of the ABI.
dr_value *dr_action(const char *name, dr_handler *run, const char *doc);
dr_value *dr_strategy(const char *name, dr_event_handler *on_events, const char *doc);
dr_value *dr_connection(const char *name, dr_handler *connect, const char *doc);
dr_value *dr_filter(const char *name, dr_mapper *apply, const char *doc);
dr_value *dr_lookup(const char *name, dr_handler *find, const char *doc);
dr_value *dr_inventory(const char *name, dr_handler *list, const char *doc);
dr_value *dr_callback(const char *name, dr_listener *on_event, const char *doc);

// Adds one of the only events that a callback wants, and returns the callback.
dr_value *dr_wants(dr_value *callback, const char *event);

// Says that an action honours dr_checking. Others are skipped in check mode.
void dr_check_mode(dr_value *action);
// Says that a strategy means the same when each slice of a fleet runs its own. One that limits or
// gates a rollout does not, and is refused under --slice.
void dr_sliceable(dr_value *strategy);
// Says that a strategy has all hosts end a step before any begins a later one.
void dr_lockstep(dr_value *strategy);
// Has a strategy called with no hosts and no events before the run's first play, so that a fault in
// its options ends the run before any host is touched. Options that are templates are left out then.
void dr_vets(dr_value *strategy);
// Keeps a strategy going when the play halts its batch, so that it can still run handlers.
void dr_winds_up(dr_value *strategy);

// Declares an argument, of one of the ABI's types: "str", "int", "list", "secret" and so on. The
// host checks and converts it before the call. The functions that follow refine it, and return it.
dr_value *dr_declare(dr_value *plugin, const char *name, const char *type, const char *doc);
dr_value *dr_required(dr_value *arg);
dr_value *dr_default(dr_value *arg, const dr_value *v);
dr_value *dr_choice(dr_value *arg, const dr_value *v);  // adds one of the only values allowed
dr_value *dr_elements(dr_value *arg, const char *type);
dr_value *dr_no_log(dr_value *arg);
dr_value *dr_from(dr_value *arg, const char *variable);  // adds one that feeds a connection's argument

typedef enum {
  DR_TARGET,
  DR_VARIABLES,
  DR_FACTS,
  DR_HTTP,
  DR_PROGRAMS,
  DR_FOLDERS,
  DR_SECRETS,
  DR_SESSIONS,
  DR_CHECK,
  DR_PATHS,
  DR_HANDLERS,
} dr_grant;

// Asks the operator for a grant, as in dr_needs(DR_TARGET, "read"). No plugin starts without it,
// unless that names its own.
void dr_needs(dr_grant grant, const char *item);
// Adds a grant that one plugin cannot start without. Its own take the place of the module's.
void dr_plugin_needs(dr_value *plugin, dr_grant grant, const char *item);
// Adds one of the only commands that an action is to run. NULL ends argv, and "*" stands for any
// one argument.
void dr_needs_command(dr_value *action, const char *const *argv);
// Documents a key of an action's result whose texts are masked in all output.
void dr_returns_secret(dr_value *action, const char *name, const char *doc);
// Gives the module a name that does not depend on its file's, and a version.
void dr_module(const char *name, const char *version);
// Says that a plugin can start without the module's grants.
void dr_needs_nothing(dr_value *plugin);
// Says that an argument's text is something that its plugin must be granted before it starts: a
// variable, fact, program or secret, or for DR_HTTP a URL.
dr_value *dr_granted(dr_value *arg, dr_grant grant);

// The current call

// Returns an argument, or NULL if it was not given and has no default.
const dr_value *dr_arg(const char *name);
// Returns a field of the message that began the call, such as an action's "host" or "diff".
const dr_value *dr_field(const char *name);
// Reports whether an action or a strategy is in check mode, and is to change nothing.
bool dr_checking(void);

// Returns the call's own data, which is zero at first. Ask for the same size each time.
void *dr_state(size_t size);
// Returns count zeroed items.
void *dr_alloc(size_t count, size_t size);
const char *dr_format(const char *format, ...) DR_FORMAT(1);

// Sets a key of an action's result.
void dr_result(const char *key, const dr_value *v);
void dr_changed(void);

// Makes the call finish with an error when this handler returns. The remedy may be NULL.
void dr_fail(const char *remedy, const char *format, ...) DR_FORMAT(2);

typedef enum { DR_DETAIL, DR_NOTICE, DR_WARNING } dr_level;  // a detail is shown only with -v
void dr_log(dr_level level, const char *format, ...) DR_FORMAT(2);

// Reports a fault in the plugin's own code, and ends every call on this instance.
__attribute__((noreturn)) void dr_panic(const char *format, ...) DR_FORMAT(1);

// Operations

// Makes any operation or helper of the ABI. Add its fields, or more to those below, with dr_set.
// abi.h has a struct for each.
dr_value *dr_op(const char *name);

dr_value *dr_stat(const char *path);                            // see dr_entry_of
dr_value *dr_read(const char *path);                            // "data" and "sha1"
dr_value *dr_write(const char *path, const dr_value *content);  // text, or a handle
dr_value *dr_mkdir(const char *path);
dr_value *dr_remove(const char *path);
dr_value *dr_exec(const char *const *argv);  // up to the first NULL; see dr_output_of
dr_value *dr_sleep(int64_t millis);
dr_value *dr_secret(const char *name);                   // "handle", for dr_header
dr_value *dr_http(const char *method, const char *url);  // see dr_response_of
dr_value *dr_query(const char *variable);                // of all a strategy's hosts; see dr_answer
dr_value *dr_ask(const char *name, const char *question);  // "approved"
dr_value *dr_open_process(const char *const *argv);        // for dr_connect
dr_value *dr_open_local(void);                             // likewise

// These add to dr_http, and return it. The host puts secret, unless it is NULL, at the end of value.
dr_value *dr_header(dr_value *http, const char *name, const char *value, const dr_value *secret);
dr_value *dr_body(dr_value *http, const dr_value *content);

typedef void dr_then(const dr_value *reply);

// Starts an operation. If it fails, so does the call; otherwise then, unless it is NULL, gets the
// reply. A handler's operations are one batch: they run in order, and share a round trip.
void dr_send(const dr_value *op, dr_then *then);
// Is like dr_send, but then gets a failure too.
void dr_try(const dr_value *op, dr_then *then);
// Ends the batch: later operations run side by side with those before.
void dr_flush(void);
// Opens a session, with which the connection's call finishes.
void dr_connect(const dr_value *op);
// Runs a pure helper at once, and returns its reply. Filters may use it too.
const dr_value *dr_helper(const dr_value *op);

// Returns the reply's error, a dict of "code", "message" and "remedy", or NULL.
const dr_value *dr_error(const dr_value *reply);
// Fails the call with the reply's error, if it has one, and reports whether it did.
bool dr_pass_on(const dr_value *reply);

typedef struct {
  bool exists;
  const char *kind, *owner, *group, *link_target, *checksum;
  int64_t mode, size, modified;
} dr_entry;
dr_entry dr_entry_of(const dr_value *reply);

typedef struct {
  int status;  // negative for a signal
  const dr_value *out, *err;
} dr_output;
dr_output dr_output_of(const dr_value *reply);

typedef struct {
  int status;
  const dr_value *data;
} dr_response;
dr_response dr_response_of(const dr_value *reply);

// Returns a host's variable from the reply to dr_query, or NULL if it is not defined.
const dr_value *dr_answer(const dr_value *reply, size_t host, const char *variable);

// Lookups

const dr_value *dr_terms(void);
void dr_found(const dr_value *v);  // adds to the answer
void dr_found_secret(void);        // the host masks the answer's text wherever the run would show it

// Inventories. The variables are a dict, and the groups a list of names. Either may be NULL.

void dr_list_host(const char *name, const dr_value *vars, const dr_value *groups);
void dr_list_group(const char *name, const dr_value *vars, const dr_value *children);

// Strategies. The host enforces forks, throttle and failure limits whatever these ask.

typedef enum { DR_RUNNING, DR_PARKED, DR_DONE } dr_standing;

const dr_value *dr_hosts(void);  // their names
size_t dr_forks(void);
size_t dr_running(void);  // how many hosts are
dr_standing dr_standing_of(size_t host);

// These take a parked host.
void dr_step(size_t host);
void dr_run_to(size_t host, const dr_value *step);  // to its first step that sorts at or after this
void dr_run_to_end(size_t host);                    // handlers included
void dr_fail_host(size_t host, const char *reason);
// These stop before a task of that name or tag. If the run has none the call ends, and no host moves.
void dr_run_to_task(size_t host, const char *name);
void dr_run_to_tag(size_t host, const char *tag);
// Brings it to where it stood before the run was resumed, which dr_field("resumed") tells of.
void dr_catch_up(size_t host);

// Says at which mishaps the hosts that are advanced from now on are held.
void dr_hold(bool failed, bool unreachable);
// Takes a parked or done host out of the run as failed, with no rescue or always.
void dr_drop(size_t host, const char *reason);

typedef enum { DR_NOT_HALTED, DR_HALTED_BY_FAILURES, DR_HALTED_BY_META } dr_halt;
dr_halt dr_halted(void);  // under dr_winds_up

// These take a list of hosts, of any of the play's batches. The others' indexes follow this batch's:
// see the fields "batch", "batches", "earlier" and "later".
const dr_value *dr_range(size_t from, size_t to);  // a list of those hosts, without to
// Runs one of the play's handlers. Results take the grant DR_HANDLERS. With no hosts it checks the name.
dr_value *dr_run_handler(const char *name, const dr_value *hosts, bool results);
dr_outcome dr_handled(const dr_value *reply, size_t i);  // on the ith of those hosts
const dr_value *dr_handler_result(const dr_value *reply, size_t i);
// Tells the operator and the journal of a decision. Its kind is one word, such as "wave".
void dr_decide(const char *kind, const dr_value *hosts, const char *format, ...) DR_FORMAT(3);
// Says what has become of hosts, such as "updated". The play ends with an account by these marks.
void dr_mark(const char *as, const dr_value *hosts);

// Keeps a value for the play's later batches, and for a resumed run.
void dr_remember(const char *key, const dr_value *v);
dr_value *dr_recall(const char *key);  // the reply has it in "values"

// Lets running tasks finish, starts no other, and fails the run.
void dr_stop(const char *format, ...) DR_FORMAT(1);
void dr_stop_rolled_back(const char *format, ...) DR_FORMAT(1);  // after undoing the hosts' work
void dr_status(const char *format, ...) DR_FORMAT(1);

#endif
