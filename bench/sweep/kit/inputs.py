"""usage: inputs.py DIR N

Fills DIR with the sweep's inputs, the same each time. Texts have N lines and lists N items.
What costs Ansible a millisecond or more apiece comes in tenths (some) or hundredths (few).
"""

import base64
import json
import os
import random
import sys

os.chdir(sys.argv[1])
n = int(sys.argv[2])
some, few = n // 10 + 1, n // 100 + 1
dice = random.Random(1)


def write(path, lines):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)


vocabulary = ["".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=dice.randint(2, 9))) for _ in range(2000)]
words = [f"{dice.choice(vocabulary)}{dice.randrange(n)}" for _ in range(n)]
lines = [f"key{i} = {' '.join(dice.choices(vocabulary, k=7))} {'café' if i % 50 == 0 else i}" for i in range(n)]
text = "\n".join(lines)
records = [{"id": i, "name": f"user{i}", "team": dice.choice(vocabulary[:50]), "on": i % 3 == 0, "tags": dice.choices(vocabulary, k=2)} for i in range(some)]
records_yaml = [f"- id: {r['id']}\n  name: {r['name']}\n  tags: [{', '.join(r['tags'])}]" for r in records]
table = {f"key{i}": word for i, word in enumerate(words)}

write("vars.json", [json.dumps({
    "n": n, "some": some, "few": few,
    "text": text, "long_text": text * 4, "base64": base64.b64encode(text.encode() * 4).decode(),
    "html": "\n".join(f'<p class="a">{line} &amp; <b>see</b> https://example.com/{i}</p>' for i, line in enumerate(lines[:some])),
    "words": words, "others": words[n // 2:] + vocabulary[:n // 2],
    "numbers": [dice.randrange(1, 10**6) for _ in range(n)],
    "table": table, "records": records, "pairs": [{"key": k, "value": table[k]} for k in list(table)[:some]],
    "json_text": json.dumps(records * 10), "yaml_text": "\n".join(records_yaml),
    "paths": [f"/srv/{word}/../{dice.choice(vocabulary)}/{i}.conf" for i, word in enumerate(words[:some])],
    "urls": [f"https://me@{word}.example.com:8443/a%20b/{i}?q={word}#top" for i, word in enumerate(words[:some])],
    "addresses": [f"10.{dice.randrange(4)}.{dice.randrange(256)}.{dice.randrange(1, 255)}" for _ in range(some)],
    "networks": [f"10.{dice.randrange(64)}.{dice.randrange(256)}.0/24" for _ in range(some)],
    "addresses6": [f"2001:db8:{dice.randrange(65536):x}::{i + 1:x}" for i in range(some)],
})])

write("password", ["not a secret"])
write("lines.txt", lines)
write("long.txt", lines * 8)
write("table.csv", (f"key{i},{word},{i}" for i, word in enumerate(words)))
write("settings.ini", (f"[section{i // 100}]\n{line}" if i % 100 == 0 else line for i, line in enumerate(lines)))
write("records.yml", ["loaded:"] + records_yaml)
write("page.j2", ["{% for word in words %}", "{{ loop.index }}: {{ word | upper }}{% if loop.index is even %} even{% endif %}", "", "{% endfor %}"])
write("script.sh", ["#!/bin/sh"] + [f": {line}" for line in lines])
for i in range(some):
    write(f"tree/d{i % 20}/f{i}.conf", lines[i:i + 20])
    write(f"parts/{i:05}.conf", lines[i:i + 5])
for i in range(few // 40 + 1):
    write(f"handful/{i}.conf", lines[i:i + 20])

write("hosts.ini", (f"[rack{i % 50}]\nweb{i} rack=r{i % 50} port={8000 + i}" for i in range(some)))
write("few.ini", (f"web{i} rack=r{i % 5}" for i in range(few // 4 + 1)))
steps = [f"- {{name: step {i}, debug: {{msg: '{{{{ inventory_hostname }}}} {i}'}}}}" for i in range(few // 4 + 1)]
write("steps.yml", steps)
write("roles/steps/tasks/main.yml", steps)
tasks = "[debug: {msg: '{{ rack }}'}, set_fact: {seen: true}]"
write("site.yml", ["- {hosts: all, gather_facts: false, tasks: " + tasks + "}"])
write("long.yml", ["- hosts: all", "  gather_facts: false", "  tasks:"] + [f"  - copy: {{dest: /srv/{i}, content: '{{{{ port }}}}'}}" for i in range(some)])
write("staggered.yml", ["- {hosts: all, gather_facts: false, strategy: stagger, strategy_options: {seconds: 0}, tasks: " + tasks + "}"])
