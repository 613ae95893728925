package baseline

import (
	"slices"
	"testing"
)

func TestMatcher(t *testing.T) {
	read := Key{"m", "F", "rootread", "read", "os.OpenFile(p)"}
	write := Key{"m", "F", "rootwrite", "write", "os.OpenFile(p)"}
	request := Key{"m", "F", "rootslip", "request", "os.OpenFile(p)"}
	for name, tt := range map[string]struct {
		entries, findings []Key
		want              []bool
	}{
		"another analyzer":          {[]Key{read}, []Key{request}, []bool{true}},
		"an entry serves once":      {[]Key{read}, []Key{request, request}, []bool{true, false}},
		"equal findings":            {[]Key{read, read}, []Key{read, read, read}, []bool{true, true, false}},
		"the exact finding wins":    {[]Key{write}, []Key{read, write}, []bool{false, true}},
		"the others share":          {[]Key{read, write}, []Key{request, request, write}, []bool{true, false, true}},
		"another function":          {[]Key{read}, []Key{{"m", "G", "rootread", "read", read.Code}}, []bool{false}},
		"another package":           {[]Key{read}, []Key{{"n", "F", "rootread", "read", read.Code}}, []bool{false}},
		"other code":                {[]Key{read}, []Key{{"m", "F", "rootread", "read", "os.OpenFile(q)"}}, []bool{false}},
		"a directive is not a path": {[]Key{{"m", "F", "rootwrite", "directive", ""}}, []Key{{"m", "F", "rootwrite", "write", ""}, {"m", "F", "rootread", "directive", ""}}, []bool{false, true}},
	} {
		m := New(tt.entries).Matcher()
		for _, key := range tt.findings {
			m.Reserve(key)
		}
		var got []bool
		for _, key := range tt.findings {
			got = append(got, m.Take(key))
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}
