package diagnose

import (
	"flag"
	"os"
	"testing"
)

// TestMain makes the property tests repeatable. -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
