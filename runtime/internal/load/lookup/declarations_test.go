package lookup

import "testing"

func TestEachLookupAndOptionIsDescribed(t *testing.T) {
	count := 0
	for _, d := range Declarations() {
		if count += 1 + len(d.Args); d.Doc == "" {
			t.Errorf("%s has no text", d.Name)
		}
		for _, arg := range d.Args {
			if arg.Doc == "" && arg.Refused == "" {
				t.Errorf("the option %s of %s has no text", arg.Name, d.Name)
			}
		}
	}
	if texts := len(docs) + len(refused); texts != count {
		t.Errorf("there are %d texts for %d lookups and options", texts, count)
	}
}
