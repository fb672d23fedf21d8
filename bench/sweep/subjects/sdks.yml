# A module in each language, timed as a command is, beside the nearest thing in Ansible.
# "plugin add" and "plugin compile" leave it as a project has it from day to day.
assemblyscript:
  before: cd out; cp $root/examples/plugins/built/stagger.wasm .; drover plugin add stagger.wasm --grant; drover plugin compile
  drover: cd out; drover run ../staggered.yml -i ../few.ini
  ansible: &pinned ANSIBLE_STRATEGY=host_pinned ansible-playbook site.yml -i few.ini
c:
  before: cd out; cp $root/examples/plugins/built/slowest.wasm .; drover plugin add slowest.wasm --grant; drover plugin compile
  drover: cd out; ANSIBLE_STRATEGY=slowest drover run ../site.yml -i ../few.ini
  ansible: *pinned
go:
  before: |
    GOOS=wasip1 GOARCH=wasm go build -C $root -buildmode=c-shared -o $PWD/out/zones.wasm ./examples/plugins/zones
    cd out; drover plugin add zones.wasm --grant; drover plugin compile
  drover: cd out; ANSIBLE_STRATEGY=zones drover run ../site.yml -i ../few.ini
  ansible: *pinned
rust:
  before: cd out; cp $root/examples/plugins/built/slug.wasm .; drover plugin add slug.wasm; drover plugin compile
  drover: &slug cd out; drover adhoc localhost -m debug -a 'msg={{ words | map("slug") | length }}' -e @../vars.json
  ansible: &replace |
    ansible localhost -m debug -a 'msg={{ words | map("lower") | map("regex_replace", "[^a-z0-9]+", "-") | length }}' -e @vars.json
starlark:
  before: cd out; cp ../../slug.star .; drover plugin add slug.star; drover plugin compile
  drover: *slug
  ansible: *replace
zig:
  before: cd out; cp $root/examples/plugins/built/shard.wasm .; drover plugin add shard.wasm; drover plugin compile
  drover: cd out; drover adhoc localhost -m debug -a 'msg={{ words | map("shard", ["a", "b"]) | length }}' -e @../vars.json
  ansible: ansible localhost -m debug -a 'msg={{ words | map("hash") | length }}' -e @vars.json
