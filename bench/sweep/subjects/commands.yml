# Each command, as a line of bash. It runs among the files of kit/inputs.py, with an empty
# folder "out". $root is the repository.
adhoc:
  drover: drover adhoc all -i few.ini -m debug -a var=rack
  ansible: ansible all -i few.ini -m debug -a var=rack
apply:
  before: drover plan site.yml -i few.ini -o out/site.plan || (($? == 3))
  drover: drover apply out/site.plan
capacity: {fixed: true, drover: drover capacity}
check:
  drover: drover check long.yml -i hosts.ini
  ansible: ansible-playbook --syntax-check long.yml -i hosts.ini
config:
  fixed: true
  drover: drover config
  ansible: ansible-config dump
doc:
  fixed: true
  drover: drover doc apt
  ansible: ansible-doc apt
doc/list:
  fixed: true
  drover: drover doc
  ansible: ansible-doc --list ansible.builtin
eval:
  drover: drover eval --jinja 'words | length' -e @vars.json
  ansible: ansible localhost -m debug -a 'msg={{ words | length }}' -e @vars.json
explain:
  drover: drover explain web1 port -i hosts.ini
  ansible: ansible-inventory --host web1 -i hosts.ini
facts clear:
  before: &cached for i in $(seq $((n / 10))); do echo '{}' >out/web$i; done
  drover: ANSIBLE_CACHE_PLUGIN=jsonfile ANSIBLE_CACHE_PLUGIN_CONNECTION=out drover facts clear
facts show:
  before: *cached
  drover: ANSIBLE_CACHE_PLUGIN=jsonfile ANSIBLE_CACHE_PLUGIN_CONNECTION=out drover facts show
init:
  fixed: true
  drover: drover init out/new
  ansible: ansible-galaxy role init out/new
install:
  before: |
    cd out; mkdir -p role/meta; echo 'dependencies: []' >role/meta/main.yml; cp -r ../tree role/files; tar -czf role.tar.gz role
    echo "roles: [{name: wide, src: 'file://$PWD/role.tar.gz'}]" >requirements.yml
  drover: cd out; XDG_CACHE_HOME=$PWD/cache drover install
  ansible: cd out; ansible-galaxy role install -r requirements.yml -p roles
inventory:
  drover: drover inventory --list -i hosts.ini
  ansible: ansible-inventory --list -i hosts.ini
plan:
  drover: drover plan site.yml -i few.ini || (($? == 3))
  ansible: ansible-playbook --check --diff site.yml -i few.ini
plugin add:
  fixed: true
  before: &module cp $root/examples/plugins/built/canary.wasm out
  drover: cd out; drover plugin add canary.wasm --grant
plugin compile: {fixed: true, drover: drover plugin compile}
plugin inspect: {fixed: true, before: *module, drover: drover plugin inspect out/canary.wasm}
plugin list:
  fixed: true
  before: &pinned cd out; cp $root/examples/plugins/built/canary.wasm .; drover plugin add canary.wasm --grant
  drover: cd out; drover plugin list
plugin new: {fixed: true, drover: cd out; drover plugin new motd}
plugin push: {skip: It needs an OCI registry.}
plugin remove: {fixed: true, before: *pinned, drover: cd out; drover plugin remove canary}
plugin sign:
  fixed: true
  before: cp $root/examples/plugins/built/canary.wasm out; ssh-keygen -qt ed25519 -N '' -f out/key
  drover: drover plugin sign out/canary.wasm --key out/key
plugin sync: {fixed: true, before: *pinned, drover: cd out; drover plugin sync}
plugin test: {fixed: true, before: *module, drover: drover plugin test out/canary.wasm}
plugin update: {fixed: true, before: *pinned, drover: cd out; drover plugin update}
report:
  before: &journal drover run site.yml -i hosts.ini
  drover: drover report last -o out/run.html
run:
  drover: drover run site.yml -i few.ini
  ansible: ansible-playbook site.yml -i few.ini
runs: {before: *journal, drover: drover runs}
runs seal: {before: *journal, drover: drover runs seal}
runs show: {before: *journal, drover: drover runs show last}
schema: {fixed: true, drover: drover schema}
simulate: {drover: drover simulate site.yml -i hosts.ini}
vault create: &editor {skip: "Its time is the editor's, and the rest is vault encrypt's."}
vault decrypt:
  before: &sealed cp long.txt out; drover vault encrypt out/long.txt
  drover: drover vault decrypt out/long.txt
  ansible: ansible-vault decrypt out/long.txt
vault edit: *editor
vault encrypt:
  drover: drover vault encrypt long.txt --output out/sealed
  ansible: ansible-vault encrypt long.txt --output out/sealed
vault encrypt_string:
  drover: drover vault encrypt_string --stdin-name text <lines.txt
  ansible: ansible-vault encrypt_string --stdin-name text <lines.txt
vault rekey:
  before: *sealed
  drover: drover vault rekey out/long.txt --new-vault-password-file password
  ansible: ansible-vault rekey out/long.txt --new-vault-password-file password
vault view:
  before: *sealed
  drover: drover vault view out/long.txt
  ansible: ansible-vault view out/long.txt
version:
  fixed: true
  drover: drover version
  ansible: ansible --version
