users: [{name: ann, uid: 3, groups: [a, b], home: {dir: /a}}, {name: Bob, uid: 1, groups: [], home: {dir: /b}}, {name: cy, groups: [b]}]
fruit: {pear: 1, Fig: 3, apple: 2}
partly: {good: 1, bad: "{{ missing }}"}
holed: [1, "{{ missing }}", 3]
rows: [{n: 1, bad: "{{ missing }}"}, {n: "{{ 1 + 1 }}"}]
day: 2024-02-29
moment: 2024-02-29 13:04:05
prose: "The well-known quick--brown fox, a self-taught x-ray e-mail-er, jumps over    the lazy dog 12-34 times\n\n  and then supercalifragilistic-expialidocious sleeps. "
awkward: ["", " a", "a ", "yes", "No", "y", "~", "null", "1", "1.5", "1e3", "0o7", "017", "1_000", "1:30", "2024-01-02", "2024-1-12", "2024-13-45", "=", "<<",
  "- a", "-a", "-", "? a", "?a", "a?", ":a", "a:", "a: b", "a:b", "a #b", "a#b", "#a", "a,b", "[a", "a]", "{{ '{' }}a", "*a", "&a", "!a", "|", ">", "'a'", "a'b", "\"a\"",
  "%a", "@a", "`a", "---", "...", "a\nb", "a\n", "\na", "a\n\n", "\n", "a\n\nb", "a \nb", "a\n b", " a\nb", "a\tb", "a\rb", "\e", "\x7f", "\x85", "\xa0", "é", "😀", "a\u2028b", "\ufeff", "a\\b", "http://a/b"]
nested: {z: [1, [2, [3]], {a: 1, b: [x]}, [], {}], a: {b: {c: null}, d: [{e: true, f: {g: 1.0}}]}, empty: {}, 1e3: "", "": []}
shop: {people: [{name: b, age: 30, tags: [x, y]}, {name: a, age: 50, tags: []}, {name: c, age: 30, pet: {kind: cat}}], grid: [[1, 2], [3, [4]], 5], "a-b": 0, ports: {web: {n: 80}, db: {n: 5432}}}
addresses: ["10.1.2.3", "10.1.2.3/24", "10.1.2.0/24", "10.1.2.255/24", "8.8.8.8/31", "8.8.8.9/31", "8.8.8.8/32", "8.8.8.8/30", "2001:db8::5/126", "2001:db8::/127", "::ffff:1.2.3.4", "::1.2.3.4/120", "2002:808:808::1/120", "2002::/120", "::"]
