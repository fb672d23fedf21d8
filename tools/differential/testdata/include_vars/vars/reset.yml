{a: unset, d: {kept: 1}, named: unset}
