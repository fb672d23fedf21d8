# Each filter, in an expression. The variables come from kit/inputs.py.
abs: numbers | map('abs')
attr: words[:some] | map('attr', 'upper') | length
b64decode: base64 | b64decode
b64encode: long_text | b64encode
basename: paths | map('basename')
batch: words | batch(7)
bool: (['yes', 'off'] * some) | map('bool')
capitalize: long_text | capitalize
center: words | map('center', 30)
checksum: long_text | checksum
cidr_merge: networks | ansible.utils.cidr_merge
combinations: words[:few] | combinations(2)
combine: "table | combine(table, {'a': {'b': 1}}, recursive=true)"
comment: text | comment
commonpath: paths | commonpath
count: words | count
d: words | map('d', 'none')
default: words | map('default', 'none', true)
dict2items: table | dict2items
dictsort: table | dictsort
difference: words | difference(others)
dirname: paths | map('dirname')
e: html | e
escape: long_text | escape
expanduser: paths | map('expanduser')
expandvars: paths | map('expandvars')
extract: table | map('extract', table)
fileglob: "'parts/*.conf' | fileglob"
filesizeformat: numbers | map('filesizeformat')
first: words | first
flatten: records | map(attribute='tags') | flatten
float: numbers | map('float')
forceescape: long_text | forceescape
format: (['%s:%05d'] * some) | map('format', 'web', 80)
from_json: json_text | from_json
from_yaml: yaml_text | from_yaml
from_yaml_all: yaml_text | from_yaml_all
groupby: records | groupby('team')
hash: long_text | hash('sha256')
hash/sha512: long_text | hash('sha512')
human_readable: numbers[:some] | map('human_readable')
human_to_bytes: (['1.5 GB'] * some) | map('human_to_bytes')
indent: long_text | indent(4)
int: numbers | map('string') | map('int')
intersect: words | intersect(others)
ip4_hex: addresses[:few] | map('ansible.utils.ip4_hex')
ipaddr: networks | ansible.utils.ipaddr('netmask')
ipmath: addresses[:few] | map('ansible.utils.ipmath', 5)
ipsubnet: networks[:few] | map('ansible.utils.ipsubnet', 28, 3)
ipv4: addresses | ansible.utils.ipv4
ipv6: addresses6 | ansible.utils.ipv6
ipwrap: addresses6 | ansible.utils.ipwrap
items: table | items
items2dict: pairs | items2dict
join: words | join(',')
json_query: records | community.general.json_query('[?on].name')
last: words | last
length: long_text | length
list: text | list
log: numbers | map('log')
lower: long_text | lower
mandatory: words | map('mandatory')
map: records | map(attribute='name')
mask_secrets: {expression: long_text | mask_secrets, alone: true}
max: words | max
md5: long_text | md5
min: numbers | min
network_in_network: networks[:few] | map('ansible.utils.network_in_network', '10.1.2.0/25')
network_in_usable: networks[:few] | map('ansible.utils.network_in_usable', '10.1.2.3')
next_nth_usable: networks[:few] | map('ansible.utils.next_nth_usable', 5)
normpath: paths | map('normpath')
nthhost: networks[:few] | map('ansible.utils.nthhost', 5)
password_hash: "'secret' | password_hash('sha512', 'salt', rounds=1000 + 5 * n)"
password_hash/bcrypt: {expression: "'secret' | password_hash('bcrypt', rounds=10)", fixed: true, alone: true} # passlib fails beside bcrypt 5
path_join: words | path_join
permutations: words[:few] | permutations(2)
pow: numbers | map('pow', 2)
pprint: records | pprint
previous_nth_usable: addresses[:few] | map('regex_replace', '$', '/8') | map('ansible.utils.previous_nth_usable', 1)
product: words[:few] | product(numbers[:few])
quote: long_text | quote
random: numbers[:some] | map('random', seed='web1')
realpath: paths | map('realpath')
reduce_on_network: addresses | ansible.utils.reduce_on_network('10.1.0.0/16')
regex_escape: text | regex_escape
regex_findall: text | regex_findall('(\w+) = (\w+)')
regex_replace: text | regex_replace('(?m)^key(\d+) =', 'name\1:')
regex_replace/space: text | regex_replace('\s+', ' ')
regex_search: long_text | regex_search('[a-z]+@[a-z]+')
register_secret: {expression: "paths | map('register_secret')", alone: true}
reject: numbers | reject('odd')
rejectattr: records | rejectattr('on')
rekey_on_member: records | rekey_on_member('name')
relpath: paths | map('relpath', '/srv/a')
replace: long_text | replace('a', 'bb')
reverse: long_text | reverse
root: numbers | map('root')
round: numbers | map('root') | map('round', 2)
safe: long_text | safe
select: words | select('match', '[a-m].*1$')
selectattr: records | selectattr('name', 'search', '7')
sha1: long_text | sha1
shuffle: words | shuffle(seed='web1')
slice: words | slice(7)
sort: words | sort
split: text | split
splitext: paths | map('splitext')
strftime: (['%Y-%m-%d %H:%M'] * some) | map('strftime', 1700000000)
string: records | string
striptags: html | striptags
subelements: records | subelements('tags')
sum: numbers | sum
symmetric_difference: words | symmetric_difference(others)
ternary: numbers | map('ternary', 'a', 'b')
title: text | title
to_datetime: (['2024-02-29 12:00:00'] * some) | map('to_datetime')
to_json: table | to_json
to_nice_json: records | to_nice_json
to_nice_yaml: records | to_nice_yaml
to_uuid: paths | map('to_uuid')
to_yaml: records | to_yaml
tojson: records | tojson
trim: long_text | trim
truncate: long_text | truncate(10 * n)
type_debug: words | map('type_debug')
union: words | union(others)
unique: words | unique
unvault: text | vault('secret') | unvault('secret')
upper: long_text | upper
urldecode: urls | join(' ') | urldecode
urlencode: text | urlencode
urlize: html | urlize
urlsplit: urls | map('urlsplit')
vault: text | vault('secret')
win_basename: paths | map('win_basename')
win_dirname: paths | map('win_dirname')
win_splitdrive: paths | map('win_splitdrive')
wordcount: text | wordcount
wordwrap: html | wordwrap(40)
xmlattr: table | xmlattr
zip: words | zip(numbers)
zip_longest: words | zip_longest(paths)
