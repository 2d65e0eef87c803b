package timeline

import (
	"flag"
	"testing"

	"go.uber.org/goleak"
)

// TestMain makes the property tests repeatable. -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m)
}
