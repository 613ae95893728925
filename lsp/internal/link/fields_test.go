package link

import "testing"

type entry struct{ nonDefault bool }

func TestSetFields(t *testing.T) {
	var e entry
	if err := setFields(&e, map[string]any{"nonDefault": true}); err != nil || !e.nonDefault {
		t.Errorf("got %+v, %v; want the field set", e, err)
	}
}

func TestSetFieldsNamesWhatChanged(t *testing.T) {
	for want, values := range map[string]map[string]any{
		"link.entry has no field severity":                      {"severity": 1},
		"field nonDefault of link.entry has type bool, not int": {"nonDefault": 1},
	} {
		if err := setFields(new(entry), values); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
