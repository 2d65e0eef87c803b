package drill

import (
	"bytes"
	"fmt"

	"lastcall/manifest"
)

// Files reads the manifests of a command's plans. Those that several name are read and kept once.
type Files struct {
	// Stdin is what the path "-" holds.
	Stdin []byte
	known map[string]reading
}

type reading struct {
	set manifest.Set
	err error
}

func (f *Files) read(input manifest.Input) (manifest.Set, error) {
	input.Stdin = bytes.NewReader(f.Stdin)
	if len(input.Texts) > 0 {
		return input.Read()
	}
	key := fmt.Sprintf("%q %q", input.Paths, input.Kustomize)
	got, seen := f.known[key]
	if !seen {
		if got.set, got.err = input.Read(); f.known == nil {
			f.known = map[string]reading{}
		}
		f.known[key] = got
	}
	return got.set, got.err
}
