package lang_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/expr-lang/expr/builtin"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// exprCases give each expression's value, or after "!" a part of its error.
var exprCases = [][2]string{
	// Operators.
	{`[1 + 2, 7 / 2, 7 % 3, -7 % 3, 2 ** 3, 2 ^ -1, -n, +n, 1.5 * 2]`, `[3, 3.5, 1, -1, 8, 0.5, -3, 3, 3.0]`},
	{`[s + "d", l + [4], 1..3, 3..1, 2 in 1..3]`, `['abcd', [1, 2, 3, 4], [1, 2, 3], [], True]`},
	{`["a" in d, "x" not in d, 2 in l, "bad" in lazy, d in [d], "b" in s]`, `[True, True, True, True, True, True]`},
	{`[d == {b: 2, a: 1}, d != {a: 1}, l == 1..3, 1 == 1.0, true == 1, nul == nil, filled.n == 3]`, `[True, True, True, True, False, True, True]`},
	{`dictsort(d) == [["a", 1], ["b", 2]]`, `True`},
	{`[1 < 2 < 3, "a" < "b", n >= 3]`, `[True, True, True]`},
	{`[s contains "b", s startsWith "a", s endsWith "x", s matches "^a.c$", s not matches "z"]`, `[True, True, False, True, True]`},
	{`[true && !false, false || true, false and nope, true or nope, not (n > 2)]`, `[True, True, False, True, False]`},
	{`[n > 2 ? "a" : "b", if n > 5 { 1 } else { 2 }]`, `['a', 2]`},
	{`let n = n + 1; let m = n * 2; [n, m]`, `[4, 8]`},
	{`{a: 1, "b c": [n], (s): nil}`, `{'a': 1, 'b c': [3], 'abc': None}`},
	{`[l[0], l[-1], l[1:], l[:1], s[1:], d["a"], nest.y.z, tricky.items, tricky.keys]`, `[1, 3, [2, 3], [1], 'bc', 1, 1, 1, 2]`},
	{`[1, omit, {a: omit}]`, `[1, {}]`},
	{`9223372036854775807 + 1`, `9223372036854775808`},
	{`4294967296 * 4294967296 % 10`, `6`},
	{`2 ** 64`, `18446744073709551616`},
	{`1 / 0`, `!division by zero`},
	{`1 % 0`, `!division by zero`},
	{`"5" * 2`, `!invalid operation: string * int`},
	{`"%d" % 2`, `!invalid operation`},
	{`true + 1`, `!invalid operation: bool + int`},
	{`s + 1`, `!can only concatenate`},
	{`n && true`, `!expected true or false`},
	{`!s`, `!expected true or false`},
	{`nul ? 1 : 2`, `!expected true or false`},
	{`nul contains "a"`, `!invalid operation: nil contains string`},
	{`s matches "("`, `!missing closing )`},
	{`1..100000000`, `!limit`},
	{`1 +`, `!syntax error`},

	// Nothing is silently nil.
	{`nope`, `!'nope' is undefined`},
	{`d.c`, `!no attribute 'c'`},
	{`l[3]`, `!no attribute 3`},
	{`nul.x`, `!no attribute 'x'`},
	{`[nope][1:]`, `!'nope' is undefined`},
	{`nope == nil`, `!'nope' is undefined`},
	{`let x = nope; 1`, `!'nope' is undefined`},
	{`upper(nope)`, `!'nope' is undefined`},
	{`nope | default(1)`, `!write value ?? fallback`},
	{`1 == True`, `!write true`},
	{`$env`, `!'$env' is undefined`},
	{`[nope ?? 1, nul ?? 2, d.c ?? 3, nope.a.b ?? 4, l[9] ?? 5, false ?? 6, lazy.bad ?? 7, nope ?? nul ?? 8]`, `[1, 2, 3, 4, 5, False, 7, 8]`},
	{`nope ?? absent`, `!'absent' is undefined`},
	{`(nope + 1) ?? 2`, `!'nope' is undefined`},
	{`l[nope] ?? 2`, `!'nope' is undefined`},
	{`lazy.boom ?? 2`, `!division by zero`},
	{`[nul?.a, nope?.a, d?.c, d?.a, nul?.a.b[0], nest?.y.z, nul?.[0], nul?.[1:], nul?.upper()]`, `[None, None, None, 1, None, 1, None, None, None]`},
	{`nest?.y.typo`, `!no attribute 'typo'`},
	{`[defined(n), defined(nul), defined(nope), defined(d.c), defined(nope.a), defined(lazy.bad)]`, `[True, True, False, False, False, False]`},

	// Predicates.
	{`[all(l, # > 0), any(l, # > 2), one(l, # > 1), none(l, # > 3), count(l, # > 1), count([true, false])]`, `[True, True, False, True, 2, 1]`},
	{`[filter(users, .admin) | map(.name), map(l, # * #index), filter(l, false)]`, `[['b'], [0, 2, 6], []]`},
	{`[find(l, # > 1), findLast(l, # > 1), findIndex(l, # > 1), findLastIndex(l, # > 1), find(l, # > 5)]`, `[2, 3, 1, 2, None]`},
	{`[sum(l), sum(users, .uid), sum([]), sum([0.5, 1]), reduce(l, #acc * #), reduce(l, concat([#], #acc), [])]`, `[6, 3, 0, 1.5, 6, [3, 2, 1]]`},
	{`groupBy([3, 2, 1], # % 2)`, `{1: [3, 1], 0: [2]}`},
	{`[sortBy(users, .name) | map(.uid), sortBy(l, # % 2, "desc")]`, `[[1, 2], [1, 3, 2]]`},
	{`[map(people, .name), map(people, .key ?? 0), filter(people, defined(.key))]`, `[['abc', 'z'], [0, 1], [{'name': 'z', 'key': 1}]]`},
	{`map(l, let x = #; map(1..2, x * #))`, `[[1, 2], [2, 4], [3, 6]]`},
	{`map(users, .typo)`, `!no attribute 'typo'`},
	{`map(d, #)`, `!expected an array, got a value of type map`},
	{`filter(l, #)`, `!expected true or false`},
	{`map(l, #acc)`, `!there is no #acc`},
	{`reduce([], #acc)`, `!empty array`},
	{`sum([9223372036854775807, 1])`, `9223372036854775808`},
	{`sum(["a"])`, `!invalid operation`},
	{`sortBy([1, "a"], #)`, `!not supported between`},
	{`sortBy(l, #, "down")`, `!"asc" or "desc"`},

	// Builtins.
	{`[len(l), len(d), len("é"), len(lazy), len(half)]`, `[3, 2, 1, 4, 2]`},
	{`map([nil, true, 1, 1.5, "", l, d, filled], type(#))`, `['nil', 'bool', 'int', 'float', 'string', 'array', 'map', 'map']`},
	{`[string(true), string(2.0), string(2.5), string(d), int("12"), int(-2.9), float("1.5"), float(2)]`, `['true', '2', '2.5', '{"a": 1, "b": 2}', 12, -2, 1.5, 2.0]`},
	{`[abs(-2), abs(1.5), ceil(1.2), floor(-1.2), round(2.5), log2(8)]`, `[2, 1.5, 2, -2, 3, 3.0]`},
	{`[max(1, 2.5), min(l), max([1, [7]], 3), mean(l), median([4, 1, 2, 3]), median(l)]`, `[2.5, 1, 7, 2.0, 2.5, 2.0]`},
	{`[bitand(6, 3), bitor(6, 3), bitxor(6, 3), bitnand(6, 3), bitnot(0), bitshl(1, 4), bitshr(-8, 1), bitushr(-1, 60)]`, `[2, 7, 5, 4, -1, 16, -4, 15]`},
	{`[upper(s), lower("A"), trim(" a "), trim("_a_", "_"), trimPrefix(s, "a"), trimSuffix(s, "c"), repeat("a", 2)]`, `['ABC', 'a', 'a', 'a', 'bc', 'ab', 'aa']`},
	{`[hasPrefix(s, "a"), hasSuffix(s, "a"), indexOf("éa", "a"), lastIndexOf("aa", "a"), replace("aa", "a", "b")]`, `[True, False, 1, 1, 'bb']`},
	{`[split("a,b,c", ","), split("a,b,c", ",", 2), splitAfter("a,b", ","), join(["a", "b"], "-"), join(["a", "b"])]`, `[['a', 'b', 'c'], ['a', 'b,c'], ['a,', 'b'], 'a-b', 'ab']`},
	{`[toJSON({b: filled.n, a: nil}), fromJSON('{"z": 1, "a": 1.0}'), toBase64("hi"), fromBase64("aGk=")]`, `['{\n  "b": 3,\n  "a": null\n}', {'z': 1, 'a': 1.0}, 'aGk=', 'hi']`},
	{`[(date("2024-02-28") + duration("48h")).strftime("%F"), date("1 3 24", "2 1 06").month, now() > date("2020-01-01")]`, `['2024-03-01', 3, True]`},
	{`[first(l), last(l), first([]), first(half), get(l, 5), get(d, "a"), get(d, "c"), take(half, 1), take(l, 9)]`, `[1, 3, None, 1, None, 1, None, [1], [1, 2, 3]]`},
	{`[concat(l, [4], [filled.n]), reverse(l), uniq([d, {b: 2, a: 1}, 1, 1]), flatten([1, [[d]]]), sort([2, 1]), sort(l, "desc")]`,
		`[[1, 2, 3, 4, 3], [3, 2, 1], [{'a': 1, 'b': 2}, 1], [1, {'a': 1, 'b': 2}], [1, 2], [3, 2, 1]]`},
	{`[keys({z: 1, a: 2}), values(d), toPairs(d), fromPairs([["k", 1]]), merge(d, {a: 0}, {c: 3}), keys(lazy)[3]]`,
		`[['z', 'a'], [1, 2], [['a', 1], ['b', 2]], {'k': 1}, {'a': 0, 'b': 2, 'c': 3}, 'gone']`},
	{`len(1)`, `!has no len()`},
	{`int("x")`, `!not an integer`},
	{`int(1e30)`, `1000000000000000019884624838656`},
	{`string(nil)`, `!nil has no text`},
	{`max([])`, `!no numbers`},
	{`max("a", "b")`, `!expected a number`},
	{`bitshl(1, 63)`, `!64 bits`},
	{`repeat("a", -1)`, `!expected a count`},
	{`upper(1)`, `!expected a string`},
	{`join(l)`, `!expected str`},
	{`keys(l)`, `!expected a dict`},
	{`concat(l, d)`, `!expected an array`},
	{`merge(d, l)`, `!cannot merge map and array`},
	{`date("soon")`, `!date()`},
	{`timezone("UTC")`, `!not supported`},

	// Jinja's functions.
	{`[regex_replace(s, "b", "-"), s | capitalize(), version("1.10", "1.9", ">"), range(2), query("list", 1), lookup("list", "a", "b")]`,
		`['a-c', 'Abc', True, [0, 1], [1], 'a,b']`},
	{`combine(nest, {y: {w: 2}}, named({recursive: true})).y`, `{'z': 1, 'w': 2}`},
	{`[jinja.join(l, "-"), users | jinja.map(named({attribute: "uid"})) | jinja.join("+"), ansible.builtin.upper(s), s | ansible.builtin.upper()]`,
		`['1-2-3', '2+1', 'ABC', 'ABC']`},
	{`[jinja.test.string(1), jinja.lookup.list("a", named({wantlist: true})), vars("n"), s.split("b"), d.get("c", 0)]`, `[False, ['a'], 3, ['a', 'c'], 0]`},
	{`regex_replac(s)`, `!did you mean "regex_replace"`},
	{`named({a: 1})`, `!last argument`},
	{`l.append(1)`, `!no method named 'append'`},
	{`n.upper()`, `!has no method named 'upper'`},
}

func check(t *testing.T, source string, v any, err error, want string) {
	t.Helper()
	if part, fails := strings.CutPrefix(want, "!"); fails {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s\n got %s, %v\nwant an error with %q", source, value.Repr(v), err, part)
		}
	} else if err != nil || value.Repr(v) != want {
		t.Errorf("%s\n got %s, %v\nwant %s", source, value.Repr(v), err, want)
	}
}

func TestExpr(t *testing.T) {
	t.Parallel()
	scope := sample(t)
	for _, tc := range exprCases {
		v, err := engine.Eval(t.Context(), engine.Expression(tc[0], lang.Expr, here), scope)
		check(t, tc[0], v, err, tc[1])
	}
}

// A new version of expr may bring builtins that would hide one of Jinja's filters.
func TestEveryExprBuiltinHasACase(t *testing.T) {
	t.Parallel()
	var all strings.Builder
	for _, tc := range exprCases {
		all.WriteString(" " + tc[0])
	}
	for _, name := range builtin.Names {
		if !regexp.MustCompile(`[^.\w]` + name + `\(`).MatchString(all.String()) {
			t.Errorf("no case calls %s()", name)
		}
	}
}

func TestExprInText(t *testing.T) {
	t.Parallel()
	scope := sample(t)
	for _, tc := range [][2]string{
		{`{{ l }}`, `[1, 2, 3]`},
		{`{{ nil }}`, `None`},
		{`{{ omit }}`, `<<Omit>>`},
		{`{{ n }}{{ n }}`, `'33'`},
		{"{{ n }}\n", `'3\n'`},
		{`é {{ true }} {{ 4 / 2 }} {{ 0.5 }} {{ [s, nil] }}`, `'é true 2 0.5 ["abc", null]'`},
		{`{{ {a: {b: "}}"}}.a.b }}`, `'}}'`},
		{`{{ "{{" }} x }} {% y %} {# z #}`, `'{{ x }} {% y %} {# z #}'`},
		{`{% no %}`, `'{% no %}'`},
		{`a{{ nul }}`, `!nil cannot be written into text`},
		{`a{{ omit }}`, `!omit cannot be written into text`},
		{`a{{ n`, `!no matching }}`},
		{`a{{ }}`, `!syntax error`},
	} {
		v, err := engine.Eval(t.Context(), engine.Text(tc[0], lang.Expr, here), scope)
		check(t, tc[0], v, err, tc[1])
	}
}
