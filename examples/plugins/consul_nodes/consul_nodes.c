// An inventory of the nodes in Consul's catalog. Each is in a group for its datacenter, and has its
// metadata as the variable consul_meta, from which keyed_groups can make more.
#include "abi.h"

static bool is_text(const dr_value *node, const char *key) { return dr_kind_of(dr_get(node, key)) == DR_TEXT; }

static bool is_node(const dr_value *node) {
  return dr_kind_of(node) == DR_DICT && is_text(node, "Node") && is_text(node, "Address") &&
         is_text(node, "Datacenter");
}

static void answered(const dr_value *reply) {
  dr_response response = dr_response_of(reply);
  if (response.status != 200) {
    dr_fail(NULL, "Consul answered %d: %s", response.status, dr_text(response.data));
    return;
  }
  const dr_value *nodes = dr_as_parse_reply(dr_helper(DR_MAKE(parse, .format = "json", .text = response.data))).value;
  bool understood = dr_kind_of(nodes) == DR_LIST;
  for (size_t i = 0; understood && i < dr_length(nodes); i++) {
    const dr_value *node = dr_at(nodes, i);
    if (!(understood = is_node(node))) break;
    dr_value *vars = dr_set(dr_new_dict(), "ansible_host", dr_get(node, "Address"));
    dr_set(vars, "consul_meta", dr_get(node, "Meta") ? dr_get(node, "Meta") : dr_new_dict());
    dr_list_host(dr_text(dr_get(node, "Node")), vars, dr_push(dr_new_list(), dr_get(node, "Datacenter")));
  }
  if (!understood) dr_fail("check the url", "the answer is no list of Consul's nodes");
}

static void list(void) {
  dr_value *request = dr_http("GET", dr_format("%s/v1/catalog/nodes", dr_text(dr_arg("url"))));
  dr_send(dr_arg("token") ? dr_header(request, "X-Consul-Token", "", dr_arg("token")) : request, answered);
}

void dr_setup(void) {
  dr_value *inventory = dr_inventory("consul_nodes", list, "Lists the nodes in Consul's catalog.");
  dr_value *url = dr_granted(dr_declare(inventory, "url", "str", "The agent's address."), DR_HTTP);
  dr_default(url, dr_new_text("http://127.0.0.1:8500"));
  dr_declare(inventory, "token", "secret", "An ACL token.");
  dr_needs(DR_HTTP, "127.0.0.1:8500");
  dr_needs_nothing(inventory);
}
