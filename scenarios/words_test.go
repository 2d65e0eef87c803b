package scenarios

import "testing"

func TestSplitWords(t *testing.T) {
	for command, want := range map[string][]string{
		" a  b\n":          {"a", "b"},
		`a '' "b c"d e\ f`: {"a", "", "b cd", "e f"},
		`'$a|b' "\"\d"`:    {"$a|b", `"\d`},
		"a \\\n  b":        {"a", "b"},
		"a | b":            nil,
		"a\nb":             nil,
		`a "$B"`:           nil,
		"a 'b":             nil,
	} {
		got, err := splitWords(command)
		equal(t, want, got)
		equal(t, want == nil, err != nil)
	}
}
