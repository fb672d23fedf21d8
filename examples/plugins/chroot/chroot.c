// A connection into a folder on the controller, as to build an image. It must be run as root, and
// the folder needs a POSIX shell and the usual tools.
#include "drover.h"

static void connect(void) {
  const char *root = dr_text(dr_arg("root"));
  // This also keeps it from passing for one of chroot's options.
  if (root[0] != '/') {
    dr_fail("set ansible_host to the folder's absolute path", "\"%s\" is not an absolute path", root);
    return;
  }
  dr_connect(dr_set(dr_open_process((const char *[]){"chroot", root, NULL}), "shell", dr_arg("shell")));
}

void dr_setup(void) {
  dr_value *chroot = dr_connection("chroot", connect, "Runs tasks inside a folder, with chroot.");
  dr_value *root = dr_required(dr_declare(chroot, "root", "str", "The folder."));
  dr_from(dr_from(root, "ansible_host"), "inventory_hostname");
  dr_from(dr_declare(chroot, "shell", "str", "The shell inside it, if not /bin/sh."), "ansible_chroot_shell");
  dr_needs(DR_PROGRAMS, "chroot");
}
